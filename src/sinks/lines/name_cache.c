#include "sinks/lines/name_cache.h"

#include "base/array.h"
#include "base/hash.h"
#include "sinks/warned.h"

#include <stdlib.h>

enum { MAX_REPORT_BYTES = 4 * PATH_MAX_SIZE };

/* By slot. Nothing says when a series ends, so an entry stays until its slot is used again. */
struct entry {
    uint64_t serial;
    char *text;        /* NULL if it is too long */
    uint32_t position; /* in the last round that was indexed */
    uint32_t interval;
    uint16_t size;
    uint16_t head_size;
    bool ends_in_time;
    bool holds_name;
};

struct name_cache {
    const struct line_protocol *protocol;
    const struct line_options *options;
    struct log *log;
    const char *subject;

    struct entry *entries;
    size_t entry_capacity;
    struct map holders; /* from a text's hash to the slot that holds that name */
    struct buffer scratch;
    const struct round *round;
    bool is_round_indexed;
    struct warned warned;
};

struct name_cache *name_cache_new(const struct line_protocol *protocol,
                                  const struct line_options *options, struct log *log,
                                  const char *subject)
{
    struct name_cache *cache = malloc(sizeof *cache);

    /* A name may be long while it is being shortened. */
    if (cache)
        *cache = (struct name_cache){protocol, options, log, subject,
                                     .scratch = {.limit = (size_t)4 * NAME_MAX_SIZE}};
    return cache;
}

void name_cache_free(struct name_cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < cache->entry_capacity; i++)
        free(cache->entries[i].text);
    free(cache->entries);
    map_release(&cache->holders);
    warned_release(&cache->warned);
    buffer_release(&cache->scratch);
    free(cache);
}

void name_cache_begin(struct name_cache *cache, const struct round *round)
{
    cache->round = round;
    cache->is_round_indexed = false;
}

static uint64_t hash_of(const struct entry *entry)
{
    return hash_text((struct text){entry->text, entry->size});
}

/* False when out of memory; the next round tries again. */
static bool encode(struct name_cache *cache, struct entry *entry, const struct series *series)
{
    struct buffer *scratch = &cache->scratch;

    if (entry->holds_name)
        map_remove(&cache->holders, hash_of(entry));
    free(entry->text);
    *entry = (struct entry){.position = entry->position, .interval = series->interval};

    buffer_truncate(scratch, 0);
    struct line_form form = cache->protocol->encode(scratch, cache->options, series);
    if (!scratch->failed && scratch->size <= NAME_MAX_SIZE) {
        entry->text = text_duplicate(buffer_text(scratch));
        entry->size = (uint16_t)scratch->size;
        entry->head_size = (uint16_t)form.head_size;
        entry->ends_in_time = form.ends_in_time;
        if (!entry->text)
            return false;
    }
    entry->serial = series->serial;
    return true;
}

/* The entry's series if it is in this round. Only a round with a contested name is indexed. */
static const struct series *series_in_round(struct name_cache *cache, const struct entry *entry)
{
    const struct round *round = cache->round;

    for (size_t i = 0; !cache->is_round_indexed && i < round->sample_count; i++) {
        uint32_t slot = round->samples[i].series->slot;

        if (slot < cache->entry_capacity)
            cache->entries[slot].position = (uint32_t)i;
    }
    cache->is_round_indexed = true;
    if (entry->position >= round->sample_count)
        return NULL;

    const struct series *series = round->samples[entry->position].series;
    return series->serial == entry->serial ? series : NULL;
}

/* The holder is NULL for a name that is too long. */
static void report(struct name_cache *cache, const struct series *series,
                   const struct series *holder)
{
    struct buffer message = {.limit = MAX_REPORT_BYTES};

    if (!warned_add(&cache->warned, series_path(series)))
        return;
    path_add(&message, series_path(series), '?');
    if (holder) {
        buffer_add_string(&message, " is not sent: it would have the same name as ");
        path_add(&message, series_path(holder), '?');
    } else {
        buffer_add_format(&message, " is not sent: its name is longer than %d bytes",
                          NAME_MAX_SIZE);
    }
    buffer_add_string(&message, warned_ending(&cache->warned));
    log_say(cache->log, LOG_LEVEL_WARNING, "%s: %s", cache->subject, buffer_string(&message));
    buffer_release(&message);
}

static bool claim(struct name_cache *cache, struct entry *entry, const struct series *series)
{
    uint32_t slot;

    if (!entry->text) {
        report(cache, series, NULL);
        return false;
    }
    uint64_t hash = hash_of(entry);
    if (map_get(&cache->holders, hash, &slot)) {
        const struct series *holder = series_in_round(cache, &cache->entries[slot]);

        if (holder) {
            report(cache, series, holder);
            return false;
        }
        /* A round that the holder is not due in does not show that it has gone. A late answer has
         * no intervals, but stands for those of its own series. */
        if (cache->entries[slot].interval & ~(cache->round->due | series->interval))
            return false;
        cache->entries[slot].holds_name = false;
    }
    entry->holds_name = map_put(&cache->holders, hash, series->slot);
    return entry->holds_name;
}

static bool prepare(struct name_cache *cache, const struct series *series)
{
    size_t capacity = cache->entry_capacity;

    if (!ARRAY_RESERVE(cache->entries, cache->entry_capacity, (size_t)series->slot + 1))
        return false;
    /* The index does not cover entries that were not there. */
    cache->is_round_indexed &= cache->entry_capacity == capacity;

    struct entry *entry = &cache->entries[series->slot];
    return (entry->serial == series->serial || encode(cache, entry, series)) &&
           claim(cache, entry, series);
}

bool name_cache_find(struct name_cache *cache, const struct series *series, struct line_name *name)
{
    const struct entry *entry =
        series->slot < cache->entry_capacity ? &cache->entries[series->slot] : NULL;

    if (!entry || entry->serial != series->serial || !entry->holds_name) {
        if (!prepare(cache, series))
            return false;
        entry = &cache->entries[series->slot];
    }
    *name = (struct line_name){
        .head = {entry->text, entry->head_size},
        .tail = {entry->text + entry->head_size, (size_t)(entry->size - entry->head_size)},
        .ends_in_time = entry->ends_in_time,
    };
    return true;
}
