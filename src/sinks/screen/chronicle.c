#include "sinks/screen/chronicle.h"

#include "base/array.h"
#include "base/calendar.h"
#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

static void release_entry(struct chronicle_entry *entry)
{
    free(entry->names);
    trend_release(&entry->trend);
    *entry = (struct chronicle_entry){0};
}

void chronicle_release(struct chronicle *chronicle)
{
    for (size_t i = 0; i < chronicle->capacity; i++)
        release_entry(&chronicle->entries[i]);
    free(chronicle->entries);
    free(chronicle->by_slot);
    map_release(&chronicle->by_key);
}

static uint64_t key_of(const struct chronicle *chronicle, const struct series *series)
{
    struct path path = series_path(series);

    if (chronicle->is_whole_file || !series->instance)
        return path_hash(path);
    path.instance = (struct text){0};
    return hash_pair(path_hash(path), series->instance->identity);
}

static bool take_name(struct chronicle_entry *entry, const struct series *series)
{
    struct path path = series_path(series);
    struct text *parts[] = {&path.host, &path.object, &path.instance, &path.counter};
    char *names =
        malloc(path.host.size + path.object.size + path.instance.size + path.counter.size + 1);
    size_t size = 0;

    if (!names)
        return false;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i]->size > 0)
            memcpy(names + size, parts[i]->data, parts[i]->size);
        parts[i]->data = names + size;
        size += parts[i]->size;
    }
    free(entry->names);
    entry->names = names;
    entry->path = path;
    entry->unit = schema_unit_name(series->counter);
    entry->is_total = series_is_total(series);
    entry->serial = series->serial;
    return true;
}

static bool add_entry(struct chronicle *chronicle, uint64_t key, uint32_t after, uint32_t *number)
{
    *number = chronicle->first_free ? chronicle->first_free : ++chronicle->used;
    if (!ARRAY_RESERVE(chronicle->entries, chronicle->capacity, (size_t)*number + 1))
        return false;

    struct chronicle_entry *entry = &chronicle->entries[*number];
    chronicle->first_free = entry->next;
    *entry =
        (struct chronicle_entry){.last = NAN, .mean = NAN, .least = NAN, .most = NAN, .key = key};
    if (!trend_init(&entry->trend,
                    chronicle->is_whole_file ? TREND_WHOLE_CELLS : TREND_RECENT_CELLS) ||
        !map_put(&chronicle->by_key, key, *number))
        return false;
    entry->next = chronicle->entries[after].next;
    chronicle->entries[after].next = *number;
    if (after == chronicle->tail)
        chronicle->tail = *number;
    chronicle->count++;
    return true;
}

static void remove_entry(struct chronicle *chronicle, uint32_t number, uint32_t before)
{
    struct chronicle_entry *entry = &chronicle->entries[number];

    chronicle->entries[before].next = entry->next;
    if (number == chronicle->tail)
        chronicle->tail = before;
    map_remove(&chronicle->by_key, entry->key);
    release_entry(entry);
    entry->next = chronicle->first_free;
    chronicle->first_free = number;
    chronicle->count--;
}

/* The number is 0 for a new series that there is no room for. False when out of memory. */
static bool find_entry(struct chronicle *chronicle, const struct series *series, uint32_t after,
                       uint32_t *number)
{
    if (!ARRAY_RESERVE(chronicle->by_slot, chronicle->slot_capacity, (size_t)series->slot + 1))
        return false;
    *number = chronicle->by_slot[series->slot];
    if (*number != 0 && chronicle->entries[*number].serial == series->serial)
        return true;

    uint64_t key = key_of(chronicle, series);
    if (!map_get(&chronicle->by_key, key, number)) {
        *number = 0;
        if (chronicle->count == CHRONICLE_MAX_ENTRIES)
            return true;
        if (!add_entry(chronicle, key, after, number))
            return false;
    }
    chronicle->by_slot[series->slot] = *number;
    return take_name(&chronicle->entries[*number], series);
}

static void count_value(struct chronicle_entry *entry, double value)
{
    double count = (double)++entry->value_count;

    if (entry->value_count == 1)
        entry->mean = entry->least = entry->most = value;
    /* A sum could overflow. */
    entry->mean += value / count - entry->mean / count;
    entry->least = value < entry->least ? value : entry->least;
    entry->most = value > entry->most ? value : entry->most;
    entry->last = value;
}

/* In cells of a whole file's trends. */
static double position_of(const struct chronicle *chronicle, int64_t time_ns)
{
    if (time_ns <= chronicle->first_ns)
        return 0;
    return (double)((uint64_t)time_ns - (uint64_t)chronicle->first_ns) / chronicle->cell_ns;
}

static void take_sample(struct chronicle *chronicle, struct chronicle_entry *entry,
                        const struct sample *sample, const struct round *round)
{
    if (sample_has_value(sample))
        count_value(entry, sample->value);
    else if (!chronicle->is_whole_file)
        entry->last = NAN;

    if (chronicle->is_whole_file)
        trend_place(&entry->trend, position_of(chronicle, round->time_ns), sample->value);
    else if (round->due == 0 && entry->misses > 0) /* a late answer to the round that it missed */
        trend_amend(&entry->trend, sample->value);
    else
        trend_push(&entry->trend, sample->value);
    entry->interval = sample->series->interval;
    entry->seen_in = chronicle->rounds;
    entry->misses = 0;
}

static void take_time(struct chronicle *chronicle, int64_t time_ns)
{
    if (chronicle->count == 0) {
        chronicle->first_ns = chronicle->last_ns = time_ns;
        chronicle->cell_ns = NS_PER_MS;
    }
    if (time_ns > chronicle->last_ns || !chronicle->is_whole_file)
        chronicle->last_ns = time_ns;
    while (chronicle->is_whole_file && position_of(chronicle, time_ns) >= TREND_WHOLE_CELLS) {
        for (size_t i = chronicle_next(chronicle, 0); i != 0; i = chronicle_next(chronicle, i))
            trend_halve(&chronicle->entries[i].trend);
        chronicle->cell_ns *= 2;
    }
}

static void note_misses(struct chronicle *chronicle, uint32_t due)
{
    uint32_t before = 0;

    for (uint32_t number; (number = (uint32_t)chronicle_next(chronicle, before)) != 0;) {
        struct chronicle_entry *entry = &chronicle->entries[number];

        if (entry->seen_in != chronicle->rounds && entry->interval & due) {
            entry->misses++;
            entry->last = NAN;
            trend_push(&entry->trend, NAN);
        }
        if (entry->misses == CHRONICLE_PATIENCE)
            remove_entry(chronicle, number, before);
        else
            before = number;
    }
}

bool chronicle_add_round(struct chronicle *chronicle, const struct round *round, struct error *err)
{
    uint32_t after = chronicle->tail; /* a new series goes after the one before it in its round */
    size_t left_out = 0;

    chronicle->rounds++;
    if (round->sample_count > 0 || !chronicle->is_whole_file)
        take_time(chronicle, round->time_ns);
    for (size_t i = 0; i < round->sample_count; i++) {
        uint32_t number;

        if (!find_entry(chronicle, round->samples[i].series, after, &number))
            return error_no_memory(err);
        if (number == 0) {
            left_out++;
            continue;
        }
        take_sample(chronicle, &chronicle->entries[number], &round->samples[i], round);
        after = number;
    }
    if (!chronicle->is_whole_file)
        note_misses(chronicle, round->due);
    if (left_out > chronicle->left_out || !chronicle->is_whole_file)
        chronicle->left_out = left_out;
    return true;
}

size_t chronicle_next(const struct chronicle *chronicle, size_t number)
{
    return chronicle->entries ? chronicle->entries[number].next : 0;
}

const struct chronicle_entry *chronicle_entry(const struct chronicle *chronicle, size_t number)
{
    return &chronicle->entries[number];
}

void chronicle_trace(const struct chronicle *chronicle, const struct chronicle_entry *entry,
                     float *columns, size_t count)
{
    bool is_whole = chronicle->is_whole_file;
    size_t cells = is_whole ? (size_t)position_of(chronicle, chronicle->last_ns) + 1 : count;
    size_t start = is_whole ? 0 : entry->trend.cell_count - count;

    for (size_t i = 0; i < count; i++) {
        size_t first = i * cells / count;
        size_t end = (i + 1) * cells / count;

        columns[i] = trend_peak(&entry->trend, start + first, end > first ? end - first : 1);
    }
}
