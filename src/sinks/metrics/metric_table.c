#include "sinks/metrics/metric_table.h"

#include "base/array.h"
#include "base/calendar.h"
#include "base/hash.h"
#include "base/keyed_list.h"
#include "model/selection.h"
#include "sinks/metrics/catalog.h"
#include "sinks/metrics/labels.h"
#include "sinks/warned.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ENCODED_BYTES = 256 << 10,
    /* A start time is worked out from two clocks, which are not read at one moment. It is kept
     * unless it is off by more than this, as after the machine's clock was set. */
    START_TIME_SLACK_S = 10,
    LATE_PATIENCE_S = 60, /* for a slow source's next answer, from the round that it misses */
};

/* A metric, and then its encoded text. One series at a time holds it, and gives it its values. */
struct entry {
    struct metric shown;
    const struct recipe *recipe;
    uint64_t serial;   /* of its holder */
    uint64_t identity; /* of its holder's instance */
    uint64_t held_in;  /* the last update in which its holder had a value */
    int64_t read_ns;   /* when it last got a value */
    int64_t missed_ns; /* when it was first due since then, if it is late; or 0 */
    uint32_t slot;     /* its holder's */
    uint32_t interval;
    bool is_in_doubt; /* it read 0 last time, and that was not believed */
    bool is_late;     /* its value came between rounds, so the next may too */
    char encoded[];
};

/* By slot: the entries that a series holds. The serial is 0 unless it holds all that it wants. */
struct hold {
    uint64_t serial;
    struct entry *entries[FORM_MAX_PARTS];
};

struct metric_table {
    struct metric_table_setup setup;
    struct catalog *catalog;
    struct hold *holds;
    size_t hold_capacity;
    struct keyed_list entries;
    char **hosts;
    size_t host_count;
    size_t host_capacity;
    struct labels labels;
    struct buffer encoded;
    struct warned dropped, cut;
    struct metric_counts counts;

    /* The update under way, or the last. */
    uint64_t update;
    int64_t time_ns;
    uint32_t due;
};

/* --- Values --------------------------------------------------------------------------------- */

/* In the base unit. It is not finite if the sample has no such number. */
static double measure(const struct recipe *recipe, const struct sample *sample)
{
    const double parts[] = {
        [PART_TOTAL] = recipe->is_real ? cell_real(sample->raw) : (double)sample->totals.value,
        [PART_BASE] = (double)sample->totals.second,
        [PART_VALUE] = sample->value,
        [PART_ITEMS] = sample->raw.items,
        [PART_START_TIME] = sample->value,
        [PART_INSTANCES] = sample->series->instance && !sample->series->instance->is_total,
    };

    return parts[recipe->part] * recipe->scale.multiplier / recipe->scale.divisor;
}

static double start_time(const struct metric_table *self, const struct entry *entry, double age_s)
{
    double start = (double)self->time_ns / NS_PER_SECOND - age_s;

    if (entry->held_in != 0 && fabs(start - entry->shown.value) < START_TIME_SLACK_S)
        return entry->shown.value;
    return start > 0 ? (double)(int64_t)start : 0;
}

static void take_value(struct metric_table *self, struct entry *entry, const struct sample *sample)
{
    struct metric *metric = &entry->shown;
    double value = measure(entry->recipe, sample);

    if (!isfinite(value))
        return;
    if (entry->recipe->part == PART_START_TIME)
        value = start_time(self, entry, value);
    if (entry->recipe->part == PART_INSTANCES && entry->held_in == self->update)
        value += metric->value;

    bool has_fallen = metric->family->kind == METRIC_COUNTER && value < metric->value;
    entry->held_in = self->update;
    entry->is_late = self->due == 0;
    entry->missed_ns = 0;
    ((struct metric_family *)metric->family)->answered |= entry->interval;
    /* In 1100, 0, 1150 the 0 was a bad read, and a receiver would make a spike of 1150 of it. */
    entry->is_in_doubt = has_fallen && value == 0 && !entry->is_in_doubt;
    if (entry->is_in_doubt)
        return;
    if (has_fallen)
        metric->start_ns = entry->read_ns;
    metric->value = value;
    entry->read_ns = self->time_ns;
}

/* --- Series that are new, or were refused before --------------------------------------------- */

/* The tracker bounds the number of hosts. NULL when out of memory. */
static const char *keep_host(struct metric_table *self, const char *host)
{
    for (size_t i = self->host_count; i-- > 0;) {
        if (strcmp(self->hosts[i], host) == 0)
            return self->hosts[i];
    }
    if (!ARRAY_RESERVE(self->hosts, self->host_capacity, self->host_count + 1) ||
        !(self->hosts[self->host_count] = text_duplicate(text_from(host))))
        return NULL;
    return self->hosts[self->host_count++];
}

static uint64_t key_of(const struct metric_family *family, const char *host,
                       const struct labels *labels)
{
    uint64_t key = hash_pair((uintptr_t)family, (uintptr_t)host);

    for (size_t i = 0; i < labels->count; i++)
        key = hash_pair(hash_pair(key, hash_text(labels->items[i].name)),
                        hash_text(labels->items[i].value));
    return key;
}

static struct entry *add_entry(struct metric_table *self, struct metric_family *family,
                               const char *host, uint64_t key)
{
    struct buffer *encoded = &self->encoded;

    buffer_truncate(encoded, 0);
    self->setup.encode(self->setup.context, encoded, family,
                       (struct metric_labels){self->labels.items, self->labels.count});

    struct entry *entry =
        encoded->failed ? NULL : keyed_list_add(&self->entries, key, sizeof *entry + encoded->size);
    if (!entry)
        return NULL;
    entry->shown = (struct metric){
        NULL, family, host, {entry->encoded, encoded->size}, .start_ns = self->time_ns};
    memcpy(entry->encoded, buffer_string(encoded), encoded->size);
    self->counts.changes++;
    return entry;
}

/* Its path, until anything else is encoded. */
static const char *spell(struct metric_table *self, const struct series *series)
{
    buffer_truncate(&self->encoded, 0);
    path_add(&self->encoded, series_path(series), '?');
    return buffer_string(&self->encoded);
}

/* NULL when out of memory. */
static struct entry *entry_for(struct metric_table *self, const struct series *series,
                               const struct listed *listed)
{
    const char *host = keep_host(self, series->host);

    if (!host || !labels_make(&self->labels, series, &listed->recipe, self->setup.has_host_label))
        return NULL;
    if (self->labels.is_cut && warned_add(&self->cut, series_path(series)))
        log_say(self->setup.log, LOG_LEVEL_WARNING,
                "%s: %s goes without its labels past the limit of %d%s", self->setup.subject,
                spell(self, series), LABELS_MAX, warned_ending(&self->cut));

    uint64_t key = key_of(listed->family, host, &self->labels);
    struct entry *entry = keyed_list_find(&self->entries, key);
    return entry ? entry : add_entry(self, listed->family, host, key);
}

static void let_go(struct metric_table *self, const struct entry *entry)
{
    if (entry->serial != 0 && self->holds[entry->slot].serial == entry->serial)
        self->holds[entry->slot].serial = 0;
}

static void drop(struct metric_table *self, const struct series *series, const char *cause)
{
    self->counts.dropped++;
    if (warned_add(&self->dropped, series_path(series)))
        log_say(self->setup.log, LOG_LEVEL_WARNING, "%s: %s is left out: %s%s", self->setup.subject,
                spell(self, series), cause, warned_ending(&self->dropped));
}

/* A holder keeps its entry for as long as it has values, and against all but a finer unit. */
static bool may_take(struct metric_table *self, const struct entry *entry,
                     const struct series *series, const struct recipe *recipe)
{
    uint32_t due = self->due | series->interval; /* a late answer does not say so itself */
    bool is_held = entry->serial != 0 && entry->serial != series->serial &&
                   (entry->held_in == self->update || !(entry->interval & due));
    /* A running total and its rate, of which nothing is lost if one is left out. */
    bool is_twin = is_held && recipe->part != entry->recipe->part;

    if (!is_held || recipe->part == PART_INSTANCES)
        return true;
    if (recipe->scale.multiplier == entry->recipe->scale.multiplier && !is_twin)
        drop(self, series, "another series has the same name and labels");
    return recipe->scale.multiplier < entry->recipe->scale.multiplier;
}

static void hand_over(struct metric_table *self, struct entry *entry, const struct series *series,
                      const struct recipe *recipe)
{
    uint64_t identity = series->instance ? series->instance->identity : 0;

    /* Another instance's total does not carry on from this one's, and its age is not known. */
    if (identity != entry->identity && entry->shown.family->kind == METRIC_COUNTER) {
        entry->shown.value = 0;
        entry->shown.start_ns = self->time_ns;
    }
    let_go(self, entry);
    entry->identity = identity;
    entry->recipe = recipe;
    entry->serial = series->serial;
    entry->slot = series->slot;
    entry->interval = series->interval;
}

static void admit(struct metric_table *self, const struct sample *sample)
{
    const struct series *series = sample->series;
    const struct listing *listing = catalog_find(self->catalog, series->schema, series->counter);
    struct hold hold = {series->serial};

    if (!listing || !ARRAY_RESERVE(self->holds, self->hold_capacity, (size_t)series->slot + 1)) {
        drop(self, series, "there are more than 50000 counters, or memory is short");
        return;
    }
    for (size_t i = 0; i < listing->count; i++) {
        const struct recipe *recipe = &listing->metrics[i].recipe;
        bool has_value = isfinite(measure(recipe, sample));
        struct entry *entry = has_value ? entry_for(self, series, &listing->metrics[i]) : NULL;

        if (has_value && !entry)
            drop(self, series, "out of memory");
        if (!entry || !may_take(self, entry, series, recipe)) {
            hold.serial = 0;
            continue;
        }
        hand_over(self, entry, series, recipe);
        take_value(self, entry, sample);
        hold.entries[i] = entry;
        /* A count of instances is shared by them all, so none can hold it. */
        if (recipe->part == PART_INSTANCES)
            hold.serial = 0;
    }
    self->holds[series->slot] = hold;
}

/* --- Rounds --------------------------------------------------------------------------------- */

static bool is_wanted(const struct series *series)
{
    return !series_is_total(series) || series->is_named;
}

static const struct hold *hold_of(const struct metric_table *self, const struct series *series)
{
    bool is_holding =
        series->slot < self->hold_capacity && self->holds[series->slot].serial == series->serial;

    return is_holding ? &self->holds[series->slot] : NULL;
}

static bool goes_on(void *context, void *item)
{
    const struct entry *entry = item;

    (void)context;
    return entry->shown.state != METRIC_ENDED;
}

/* In each family, the oldest first. */
static void link_families(struct metric_table *self)
{
    for (struct metric_family *family = catalog_families(self->catalog); family;
         family = family->next)
        family->first = NULL;
    for (size_t i = self->entries.count; i-- > 0;) {
        struct entry *entry = keyed_list_at(&self->entries, i);
        struct metric *metric = &entry->shown;
        struct metric_family *family = (struct metric_family *)metric->family;

        metric->next = family->first;
        family->first = metric;
    }
}

/* Of an entry that got no value. A slow source misses every round, and were that an end, its
 * metrics would come and go. So they end with an answer that lacks them. */
static bool has_ended(const struct metric_table *self, struct entry *entry)
{
    bool is_due = entry->interval & self->due;

    if (!entry->is_late || self->due == ALL_INTERVALS)
        return is_due;
    if (is_due && entry->missed_ns == 0)
        entry->missed_ns = self->time_ns;
    return entry->interval & entry->shown.family->answered ||
           (is_due && self->time_ns - entry->missed_ns >= LATE_PATIENCE_S * NS_PER_SECOND);
}

static void settle_states(struct metric_table *self)
{
    struct metric_counts *counts = &self->counts;

    counts->fresh = counts->kept = counts->ended = 0;
    for (size_t i = 0; i < self->entries.count; i++) {
        struct entry *entry = keyed_list_at(&self->entries, i);

        if (entry->held_in == self->update && !entry->is_in_doubt) {
            entry->shown.state = METRIC_FRESH;
            counts->fresh++;
        } else if (entry->held_in == self->update || !has_ended(self, entry)) {
            entry->shown.state = METRIC_KEPT;
            counts->kept++;
        } else {
            entry->shown.state = METRIC_ENDED;
            counts->ended++;
            counts->changes++;
            let_go(self, entry);
        }
    }
}

void metric_table_update(struct metric_table *table, const struct round *round)
{
    uint64_t changes = table->counts.changes;
    bool had_ended = table->counts.ended > 0;
    bool has_newcomers = false;

    if (had_ended)
        keyed_list_sweep(&table->entries, goes_on, NULL);
    table->update++;
    table->time_ns = round->time_ns;
    table->due = round->due;
    for (struct metric_family *family = catalog_families(table->catalog); family;
         family = family->next)
        family->answered = 0;

    /* Holders go first, so that a newcomer can tell which names are still in use. */
    for (size_t i = 0; i < round->sample_count; i++) {
        const struct sample *sample = &round->samples[i];
        const struct hold *hold = hold_of(table, sample->series);

        has_newcomers |= !hold && is_wanted(sample->series);
        for (size_t part = 0; hold && part < FORM_MAX_PARTS && hold->entries[part]; part++)
            take_value(table, hold->entries[part], sample);
    }
    for (size_t i = 0; has_newcomers && i < round->sample_count; i++) {
        const struct sample *sample = &round->samples[i];

        if (!hold_of(table, sample->series) && is_wanted(sample->series))
            admit(table, sample);
    }
    if (had_ended || table->counts.changes != changes)
        link_families(table);
    settle_states(table);
}

struct metric_table *metric_table_new(const struct metric_table_setup *setup)
{
    struct metric_table *table = malloc(sizeof *table);

    if (!table)
        return NULL;
    *table = (struct metric_table){*setup, catalog_new(setup->names, setup->log, setup->subject),
                                   .encoded = {.limit = MAX_ENCODED_BYTES}};
    if (table->catalog)
        return table;
    free(table);
    return NULL;
}

void metric_table_free(struct metric_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->host_count; i++)
        free(table->hosts[i]);
    free(table->hosts);
    free(table->holds);
    keyed_list_release(&table->entries);
    warned_release(&table->dropped);
    warned_release(&table->cut);
    labels_release(&table->labels);
    buffer_release(&table->encoded);
    catalog_free(table->catalog);
    free(table);
}

const struct metric_family *metric_table_families(const struct metric_table *table)
{
    return catalog_families(table->catalog);
}

struct metric_counts metric_table_counts(const struct metric_table *table)
{
    return table->counts;
}
