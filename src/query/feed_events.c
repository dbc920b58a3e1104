/* Makes batches of the table `events` from single events, and notes which fields they have. */
#include "base/nearest.h"
#include "query/dictionary.h"
#include "query/scalar.h"
#include "query/stage.h"

#include <string.h>

enum {
    EVENT_ROWS = 256,             /* fewer than a batch, since events can be wide */
    MAX_BATCH_TEXT = 1024 * 1024, /* a batch goes early when its strings pass this */
    MAX_NAMES = 4096,             /* that are remembered; others are looked up each time */
    MAX_NAME_SHOWN = 200,
    /* What a name leads to, if not to the field of that position in the query. */
    TO_FIELDS = QUERY_MAX_COLUMNS,
    TO_NOTHING,
};

/* A field that the query names. */
struct wanted {
    struct value values[EVENT_ROWS];
    bool was_seen;
    struct nearest nearest;
    char nearest_name[MAX_NAME_SHOWN];
};

struct event_feed {
    size_t count;
    size_t text_size;
    struct arena texts;
    struct dictionary providers, names;
    struct map targets; /* by the hash of a field's name */
    struct wanted *wanted;
    bool packs_fields;
    int64_t times[EVENT_ROWS];
    uint32_t provider_codes[EVENT_ROWS], name_codes[EVENT_ROWS];
    struct value ids[EVENT_ROWS], pids[EVENT_ROWS], packs[EVENT_ROWS];
};

bool event_feed_open(struct query_run *run)
{
    const struct query *query = run->query;
    struct wanted *wanted = ARENA_NEW(&run->arena, struct wanted, query->field_count);
    struct event_feed *feed = wanted ? ARENA_NEW(&run->arena, struct event_feed, 1) : NULL;

    if (!feed)
        return false;
    feed->texts.budget = &run->budget;
    feed->providers = feed->names = DICTIONARY(&run->budget);
    feed->wanted = wanted;
    feed->packs_fields = query->outputs.slots[query->outputs.count - 1] == SLOT_FIELDS;
    for (size_t i = 0; i < query->field_count; i++)
        wanted[i].nearest.typed = query->fields[i].name;
    run->events = feed;
    return true;
}

void event_feed_close(struct event_feed *feed)
{
    if (!feed)
        return;
    arena_release(&feed->texts);
    dictionary_release(&feed->providers);
    dictionary_release(&feed->names);
    map_release(&feed->targets);
}

/* A field that has the name of one of the table's columns gets a 1 after it, as after a join. */
static struct text name_field(struct text name)
{
    static const char *const renamed[] = {"timestamp1", "provider1", "id1", "name1", "pid1"};

    for (size_t i = 0; i < COUNT_OF(renamed); i++) {
        struct text other = text_from(renamed[i]);

        if (text_equal(name, text_head(other, other.size - 1)))
            return other;
    }
    return name;
}

static uint32_t choose_target(const struct query *query, struct text name)
{
    for (uint32_t i = 0; i < query->field_count; i++) {
        if (text_equal(name, query->fields[i].name))
            return i;
    }
    for (size_t i = 0; i + 1 < query->result.column_count; i++) {
        if (text_is(name, query->result.columns[i].name))
            return TO_NOTHING;
    }
    return TO_FIELDS;
}

static void offer_name(const struct query_run *run, struct text name)
{
    for (size_t i = 0; i < run->query->field_count && name.size <= MAX_NAME_SHOWN; i++) {
        struct wanted *wanted = &run->events->wanted[i];

        if (!wanted->was_seen && name.size > 0 && nearest_offer(&wanted->nearest, name))
            wanted->nearest.name.data = memcpy(wanted->nearest_name, name.data, name.size);
    }
}

static uint32_t target_of(struct query_run *run, struct text name)
{
    struct map *targets = &run->events->targets;
    uint64_t hash = scalar_hash(value_string(name));
    uint32_t target;

    if (map_get(targets, hash, &target))
        return target;
    target = choose_target(run->query, name_field(name));
    if (targets->count < MAX_NAMES) {
        offer_name(run, name_field(name));
        budget_put(&run->budget, targets, hash, target);
    }
    return target;
}

static size_t text_size_of(struct value value)
{
    return scalar_has_text(value) ? value.text.size : 0;
}

/* A packed field is its struct, of which the pointers mean nothing, then its name and its text. */
static char *pack_field(char *to, struct field field)
{
    memcpy(to, &field, sizeof field);
    to += sizeof field;
    if (field.name.size > 0)
        memcpy(to, field.name.data, field.name.size);
    to += field.name.size;
    if (text_size_of(field.value) > 0)
        memcpy(to, field.value.text.data, field.value.text.size);
    return to + text_size_of(field.value);
}

bool query_next_field(struct text *fields, struct field *field)
{
    if (fields->size < sizeof *field)
        return false;
    memcpy(field, fields->data, sizeof *field);
    field->name.data = fields->data + sizeof *field;
    if (scalar_has_text(field->value))
        field->value.text.data = field->name.data + field->name.size;
    *fields = text_skip(*fields, sizeof *field + field->name.size + text_size_of(field->value));
    return true;
}

static struct value pack_fields(struct query_run *run, const struct event *event)
{
    struct event_feed *feed = run->events;
    size_t size = 0;

    for (size_t i = 0; i < event->field_count; i++) {
        const struct field *field = &event->fields[i];

        size += sizeof *field + name_field(field->name).size + text_size_of(field->value);
    }

    char *start = arena_take(&feed->texts, size), *end = start;
    if (!start)
        return value_string(TEXT_OF(""));
    for (size_t i = 0; i < event->field_count; i++) {
        const struct field *field = &event->fields[i];

        if (target_of(run, field->name) == TO_FIELDS)
            end = pack_field(end, (struct field){name_field(field->name), field->value});
    }
    feed->text_size += size;
    return value_string((struct text){start, (size_t)(end - start)});
}

static void add_named_fields(struct query_run *run, size_t row, const struct event *event)
{
    struct event_feed *feed = run->events;
    size_t count = run->query->field_count;

    for (size_t i = 0; i < count; i++)
        feed->wanted[i].values[row] = SCALAR_NULL;
    for (size_t i = 0; count > 0 && i < event->field_count; i++) {
        uint32_t target = target_of(run, event->fields[i].name);

        if (target < count) {
            feed->wanted[target].values[row] = arena_keep(&feed->texts, event->fields[i].value);
            feed->wanted[target].was_seen = true;
            feed->text_size += text_size_of(event->fields[i].value);
        }
    }
}

void event_feed_add(void *context, const struct event *event)
{
    struct query_run *run = context;
    struct event_feed *feed = run->events;
    const struct scan *scan = &run->query->scan;

    if (!query_run_is_hungry(run))
        return;

    size_t row = feed->count++;
    run->counts.rows.seen++;
    feed->times[row] = event->time_ns;
    feed->ids[row] = event->id == -1 ? SCALAR_NULL : value_long(event->id);
    feed->pids[row] = event->pid == -1 ? SCALAR_NULL : value_long(event->pid);
    if (scan_reads(scan, EVENTS_PROVIDER))
        feed->provider_codes[row] = dictionary_code(&feed->providers, event->provider);
    if (scan_reads(scan, EVENTS_NAME))
        feed->name_codes[row] = dictionary_code(&feed->names, event->name);
    add_named_fields(run, row, event);
    if (feed->packs_fields)
        feed->packs[row] = pack_fields(run, event);
    if (feed->count == EVENT_ROWS || feed->text_size > MAX_BATCH_TEXT)
        event_feed_flush(run);
}

void event_feed_flush(struct query_run *run)
{
    struct event_feed *feed = run->events;
    struct column *columns = run->columns;

    if (feed->count == 0)
        return;
    columns[EVENTS_TIMESTAMP] = column_integers(VALUE_DATETIME, feed->times);
    columns[EVENTS_PROVIDER] = dictionary_column(&feed->providers, feed->provider_codes);
    columns[EVENTS_ID] = column_values(feed->ids);
    columns[EVENTS_NAME] = dictionary_column(&feed->names, feed->name_codes);
    columns[EVENTS_PID] = column_values(feed->pids);
    columns[SLOT_WEIGHT] = column_constant(value_long(1));
    columns[SLOT_FIELDS] = column_values(feed->packs);
    for (size_t i = 0; i < run->query->field_count; i++)
        columns[run->query->fields[i].slot] = column_values(feed->wanted[i].values);
    run_push(run, feed->count);
    feed->count = feed->text_size = 0;
    arena_reset(&feed->texts);
    dictionary_trim(&feed->providers);
    dictionary_trim(&feed->names);
}

static void describe_missing(struct nearest nearest, struct error *warning)
{
    struct buffer out = {.limit = sizeof warning->message};

    for (size_t i = 0; i < EVENTS_COLUMNS; i++)
        nearest_offer(&nearest, text_from(table_defs[TABLE_EVENTS].columns[i].name));
    buffer_add_string(&out, "no event had a field '");
    buffer_add_printable(&out, text_head(nearest.typed, MAX_NAME_SHOWN), '?');
    if (nearest.name.size > 0) {
        buffer_add_string(&out, "'; did you mean '");
        buffer_add_printable(&out, nearest.name, '?');
    }
    error_format(warning, "%s'%s", buffer_string(&out), nearest.name.size > 0 ? "?" : "");
    buffer_release(&out);
}

bool query_run_next_missing(const struct query_run *run, size_t *position, struct error *warning)
{
    while (run->events && run->counts.rows.seen > 0 && *position < run->query->field_count) {
        const struct wanted *wanted = &run->events->wanted[(*position)++];

        if (!wanted->was_seen) {
            describe_missing(wanted->nearest, warning);
            return true;
        }
    }
    return false;
}
