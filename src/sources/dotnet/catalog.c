#include "sources/dotnet/catalog.h"

#include "base/array.h"
#include "base/hash.h"

#include <stdlib.h>

enum { MAX_NAME = 256, MAX_HELP = 512, MAX_DESCRIPTIONS_BYTES = 1 << 20 };

/* The schema of one instrument's counter. */
struct found {
    struct schema schema;
    struct counter_def counter;
    char *texts;
};

struct entry {
    struct found *found; /* NULL for a fixed object */
    struct frame *frame;
    uint64_t asked_in; /* the reading of which the frame is */
};

struct dotnet_catalog {
    struct entry *entries;
    size_t count;
    size_t capacity;
    struct map by_key;
    struct buffer descriptions; /* each ended by NUL */
    struct map descriptions_at;
    struct reading *reading;
    uint64_t readings;
};

struct dotnet_catalog *dotnet_catalog_new(void)
{
    struct dotnet_catalog *catalog = calloc(1, sizeof *catalog);

    if (!catalog || !ARRAY_RESERVE(catalog->entries, catalog->capacity, DOTNET_OBJECTS)) {
        free(catalog);
        return NULL;
    }
    catalog->count = DOTNET_OBJECTS;
    catalog->descriptions.limit = MAX_DESCRIPTIONS_BYTES;
    return catalog;
}

void dotnet_catalog_free(struct dotnet_catalog *catalog)
{
    if (!catalog)
        return;
    for (size_t i = DOTNET_OBJECTS; i < catalog->count; i++) {
        free(catalog->entries[i].found->texts);
        free(catalog->entries[i].found);
    }
    free(catalog->entries);
    map_release(&catalog->by_key);
    map_release(&catalog->descriptions_at);
    buffer_release(&catalog->descriptions);
    free(catalog);
}

static uint64_t key_of(const struct dotnet_instrument *instrument)
{
    return hash_pair(hash_text(instrument->source) + instrument->is_of_meter,
                     hash_text(instrument->name));
}

void dotnet_catalog_describe(struct dotnet_catalog *catalog,
                             const struct dotnet_instrument *instrument)
{
    size_t at = catalog->descriptions.size;

    if (instrument->help.size == 0 || map_get(&catalog->descriptions_at, key_of(instrument), NULL))
        return;
    buffer_add(&catalog->descriptions, text_head(instrument->help, MAX_HELP));
    buffer_add_byte(&catalog->descriptions, '\0');
    if (!catalog->descriptions.failed)
        map_put(&catalog->descriptions_at, key_of(instrument), (uint32_t)at);
}

static struct text help_of(const struct dotnet_catalog *catalog,
                           const struct dotnet_instrument *instrument)
{
    uint32_t at;

    if (instrument->help.size > 0)
        return text_head(instrument->help, MAX_HELP);
    if (map_get(&catalog->descriptions_at, key_of(instrument), &at))
        return text_from(catalog->descriptions.data + at);
    return TEXT_OF("The application does not describe it.");
}

/* A path has no way to say a backslash in these names, nor a bracket in an object's. */
static size_t add_name(struct buffer *texts, struct text name, const char *banned)
{
    size_t start = texts->size;

    buffer_add_printable(texts, text_head(name, MAX_NAME), '_');
    for (size_t i = start; i < texts->size; i++) {
        if (text_find(text_from(banned), texts->data[i]) < text_from(banned).size)
            texts->data[i] = '_';
    }
    return start;
}

static struct found *new_found(const struct dotnet_instrument *instrument, struct text help)
{
    struct found *found = malloc(sizeof *found);
    struct buffer texts = {.limit = 4 * (2 * MAX_NAME + MAX_HELP)};

    buffer_add_string(&texts,
                      instrument->is_of_meter ? DOTNET_METER_PREFIX : DOTNET_COUNTERS_PREFIX);
    add_name(&texts, instrument->source, "\\()");
    buffer_add_byte(&texts, '\0');
    size_t name_at = add_name(&texts, instrument->name, "\\");
    buffer_add(&texts, instrument->suffix);
    buffer_add_byte(&texts, '\0');
    size_t help_at = texts.size;
    buffer_add_printable(&texts, help, ' ');
    buffer_add_byte(&texts, '\0');
    if (!found || texts.failed) {
        buffer_release(&texts);
        free(found);
        return NULL;
    }
    *found = (struct found){
        {texts.data,
         instrument->is_of_meter ? "A meter of .NET applications."
                                 : "The EventCounters of one source in .NET applications.",
         true, &found->counter, 1},
        {texts.data + name_at, instrument->type, texts.data + help_at, instrument->unit},
        texts.data,
    };
    return found;
}

bool dotnet_catalog_enter(struct dotnet_catalog *catalog,
                          const struct dotnet_instrument *instrument, uint32_t *entry)
{
    uint64_t key = hash_pair(hash_pair(key_of(instrument), hash_text(instrument->suffix)),
                             hash_pair(instrument->type, instrument->unit));

    if (map_get(&catalog->by_key, key, entry))
        return true;
    if (catalog->count == DOTNET_OBJECTS + DOTNET_CATALOG_MAX ||
        !ARRAY_RESERVE(catalog->entries, catalog->capacity, catalog->count + 1))
        return false;

    struct found *found = new_found(instrument, help_of(catalog, instrument));
    if (!found)
        return false;
    *entry = (uint32_t)catalog->count;
    catalog->entries[catalog->count++].found = found;
    return map_put(&catalog->by_key, key, *entry);
}

void dotnet_catalog_begin(struct dotnet_catalog *catalog, struct reading *reading)
{
    catalog->reading = reading;
    catalog->readings++;
}

struct frame *dotnet_catalog_frame(struct dotnet_catalog *catalog, uint32_t entry)
{
    struct entry *at = &catalog->entries[entry];

    if (at->asked_in != catalog->readings)
        at->frame = reading_frame(catalog->reading,
                                  at->found ? &at->found->schema : &dotnet_schemas[entry]);
    at->asked_in = catalog->readings;
    return at->frame;
}

static bool has_label(struct text labels, struct text wanted)
{
    for (struct text key, value; instance_next_label(&labels, &key, &value);) {
        if (text_equal(key, wanted))
            return true;
    }
    return false;
}

static void add_labels(struct frame *frame, size_t row, struct text labels)
{
    for (struct text key, value; instance_next_label(&labels, &key, &value);) {
        if (!has_label(frame_instance(frame, row).labels, key))
            frame_add_label(frame, row, key.data, value);
    }
}

size_t dotnet_add_row(struct frame *frame, const struct dotnet_owner *owner, struct text part,
                      uint64_t serial, struct text labels)
{
    struct instance_key key = {owner->name, .identity = hash_pair(owner->identity, serial)};

    if (part.size > 0)
        key = (struct instance_key){part, owner->name, key.identity};

    size_t row = frame_add_row(frame, key);
    if (row != FRAME_NO_ROW) {
        add_labels(frame, row, labels);
        add_labels(frame, row, owner->labels);
    }
    return row;
}

bool dotnet_add_label(struct buffer *labels, struct text key, struct text value)
{
    size_t start = labels->size;

    if (key.size == 0 || value.size == 0)
        return true;
    buffer_add(labels, key);
    buffer_add_byte(labels, '\0');
    buffer_add(labels, value);
    buffer_add_byte(labels, '\0');
    if (!labels->failed)
        return true;
    buffer_truncate(labels, start);
    return false;
}
