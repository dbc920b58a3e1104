#include "sinks/metrics/catalog.h"

#include "base/array.h"
#include "base/hash.h"
#include "base/keyed_list.h"
#include "base/map.h"
#include "sinks/warned.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PATH_BYTES = 200, MAX_HELP_BYTES = 1000, MAX_TEXT_BYTES = 16 << 10 };

/* Its name and its help follow it. */
struct family {
    struct metric_family shown;
    uint64_t object; /* hashes of the names of the first counter that made it */
    uint64_t counter;
    double multiplier;
    char texts[];
};

struct catalog {
    enum metric_names names;
    struct log *log;
    const char *subject;
    struct warned renamed;

    struct keyed_list listings; /* by counter */
    struct family **families;
    size_t family_count;
    size_t family_capacity;
    struct map by_name; /* from every name that a family claims, to that family */
    struct buffer scratch;
};

/* What is being listed. */
struct request {
    const struct schema *schema;
    const struct counter_def *counter;
    const struct form *form;
};

/* OpenMetrics gives a counter x_total the names x and x_created as well. */
static const char *const claimed_suffixes[] = {"", "_total", "_created"};

struct claims {
    uint64_t keys[COUNT_OF(claimed_suffixes)];
    size_t count;
};

struct catalog *catalog_new(enum metric_names names, struct log *log, const char *subject)
{
    struct catalog *catalog = malloc(sizeof *catalog);

    if (catalog)
        *catalog = (struct catalog){names, log, subject, .scratch = {.limit = MAX_TEXT_BYTES}};
    return catalog;
}

void catalog_free(struct catalog *catalog)
{
    if (!catalog)
        return;
    for (size_t i = 0; i < catalog->family_count; i++)
        free(catalog->families[i]);
    free(catalog->families);
    keyed_list_release(&catalog->listings);
    map_release(&catalog->by_name);
    warned_release(&catalog->renamed);
    buffer_release(&catalog->scratch);
    free(catalog);
}

struct metric_family *catalog_families(const struct catalog *catalog)
{
    return catalog->family_count > 0 ? &catalog->families[0]->shown : NULL;
}

/* Leaves the form's name in the scratch buffer, with the number unless that is 1. */
static struct claims write_name(struct catalog *self, const struct form *form, unsigned number)
{
    struct buffer *name = &self->scratch;
    struct text stem = text_from(form->name);
    bool is_counter = !form->is_gauge && text_strip_suffix(&stem, "_total");
    struct claims claims = {.count = is_counter ? COUNT_OF(claimed_suffixes) : 1};

    buffer_truncate(name, 0);
    buffer_add(name, stem);
    if (number > 1)
        buffer_add_format(name, "_%u", number);

    size_t stem_size = name->size;
    for (size_t i = 0; i < claims.count; i++) {
        buffer_add_string(name, claimed_suffixes[i]);
        claims.keys[i] = hash_text(buffer_text(name));
        buffer_truncate(name, stem_size);
    }
    buffer_add_string(name, is_counter ? "_total" : "");
    return claims;
}

static struct family *find_claimant(const struct catalog *self, const struct claims *claims)
{
    uint32_t index;

    for (size_t i = 0; i < claims->count; i++) {
        if (map_get(&self->by_name, claims->keys[i], &index))
            return self->families[index];
    }
    return NULL;
}

static bool is_same_quantity(const struct family *family, const struct request *request)
{
    const struct form *form = request->form;
    /* Available Bytes, Available KBytes and Available MBytes. */
    bool is_in_other_unit = form->unit == METRIC_UNIT_BYTES && family->shown.unit == form->unit &&
                            family->multiplier != form->recipe.scale.multiplier;

    return form->is_fixed ||
           (family->object == hash_text(text_from(request->schema->name)) &&
            (family->counter == hash_text(text_from(request->counter->name)) || is_in_other_unit));
}

static void add_sentence(struct buffer *help, const char *sentence)
{
    struct text text = text_trim(text_head(text_from(sentence), MAX_HELP_BYTES));

    if (text.size > 0)
        buffer_add_byte(help, ' ');
    buffer_add_printable(help, text, ' ');
}

static void add_help(struct buffer *help, const struct request *request)
{
    const struct form *form = request->form;

    buffer_add_printable(help, text_head(text_from(request->schema->name), MAX_PATH_BYTES), ' ');
    if (form->recipe.label_name) {
        buffer_add_format(help, ": one counter for each %s.", form->recipe.label_name);
        return;
    }
    buffer_add_string(help, ", ");
    buffer_add_printable(help, text_head(text_from(request->counter->name), MAX_PATH_BYTES), ' ');
    buffer_add_byte(help, '.');
    add_sentence(help, request->counter->help);
    add_sentence(help, form->note);
}

/* With the name that is in the scratch buffer. */
static struct family *add_family(struct catalog *self, const struct request *request,
                                 const struct claims *claims)
{
    struct buffer *texts = &self->scratch;

    buffer_add_byte(texts, '\0');
    size_t help_at = texts->size;
    add_help(texts, request);
    if (texts->failed || !array_reserve(&self->families, &self->family_capacity,
                                        self->family_count + 1, sizeof(struct family *)))
        return NULL;

    struct family *family = malloc(sizeof *family + texts->size + 1);
    if (!family)
        return NULL;
    *family = (struct family){
        {.name = family->texts,
         .help = family->texts + help_at,
         .kind = claims->count > 1 ? METRIC_COUNTER : METRIC_GAUGE,
         .unit = request->form->unit},
        hash_text(text_from(request->schema->name)),
        hash_text(text_from(request->counter->name)),
        request->form->recipe.scale.multiplier,
    };
    memcpy(family->texts, buffer_string(texts), texts->size + 1);

    size_t index = self->family_count++;
    self->families[index] = family;
    if (index > 0)
        self->families[index - 1]->shown.next = &family->shown;
    for (size_t i = 0; i < claims->count; i++) {
        if (!map_put(&self->by_name, claims->keys[i], (uint32_t)index))
            return NULL;
    }
    return family;
}

static void report_renamed(struct catalog *self, const struct request *request, const char *name)
{
    const struct path path = {.object = text_from(request->schema->name),
                              .counter = text_from(request->counter->name)};

    if (warned_add(&self->renamed, path))
        log_say(self->log, LOG_LEVEL_WARNING, "%s: \\%s\\%s is named %s, since %s is taken%s",
                self->subject, request->schema->name, request->counter->name, name,
                request->form->name, warned_ending(&self->renamed));
}

static struct family *family_for(struct catalog *self, const struct request *request)
{
    for (unsigned number = 1;; number++) {
        struct claims claims = write_name(self, request->form, number);
        struct family *family = find_claimant(self, &claims);

        if (self->scratch.failed)
            return NULL;
        if (!family) {
            family = add_family(self, request, &claims);
            if (family && number > 1)
                report_renamed(self, request, family->shown.name);
            return family;
        }
        if (text_is(buffer_text(&self->scratch), family->shown.name) &&
            is_same_quantity(family, request))
            return family;
    }
}

static bool fill_listing(struct catalog *self, const struct schema *schema,
                         const struct counter_def *counter, struct listing *listing)
{
    struct form forms[FORM_MAX_PARTS];

    if (self->names == METRIC_NAMES_WINDOWS_EXPORTER)
        listing->count = form_windows_exporter(schema, counter, forms);
    if (listing->count == 0)
        listing->count = form_default(schema, counter, forms);
    for (size_t i = 0; i < listing->count; i++) {
        struct family *family = family_for(self, &(struct request){schema, counter, &forms[i]});

        if (!family)
            return false;
        listing->metrics[i] = (struct listed){&family->shown, forms[i].recipe};
    }
    return listing->count > 0;
}

/* X makes the very metric that X/sec does, so that either or both may be selected. */
static bool list_as_its_rate(struct catalog *self, const struct schema *schema,
                             const struct counter_def *counter, struct listing *listing)
{
    char name[FORM_MAX_NAME];
    const struct counter_def rate = {name, COUNTER_RATE, counter->help, counter->unit};

    snprintf(name, sizeof name, "%s/sec", counter->name);
    if (!fill_listing(self, schema, &rate, listing))
        return false;
    listing->metrics[0].recipe.part = PART_BASE;
    return true;
}

const struct listing *catalog_find(struct catalog *catalog, const struct schema *schema,
                                   const struct counter_def *counter)
{
    /* By content, since a schema is made anew when its source is opened again. */
    uint64_t names =
        hash_pair(hash_text(text_from(schema->name)), hash_text(text_from(counter->name)));
    uint64_t key = hash_pair(hash_pair(names, (uint64_t)counter->unit << 32 | counter->type),
                             hash_pair(counter->frequency, counter->is_running_total));
    struct listing *listing = keyed_list_find(&catalog->listings, key);

    if (listing || catalog->listings.count == CATALOG_MAX_COUNTERS)
        return listing;

    struct listing filled = {0};
    bool is_filled = counter->is_running_total ? list_as_its_rate(catalog, schema, counter, &filled)
                                               : fill_listing(catalog, schema, counter, &filled);
    if (is_filled && (listing = keyed_list_add(&catalog->listings, key, sizeof *listing)))
        *listing = filled;
    return listing;
}
