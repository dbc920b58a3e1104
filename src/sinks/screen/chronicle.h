/* What the screen remembers of each series: its name, its statistics and its trend.
 *
 * Live, a series is followed by its instance's identity, and leaves once it has ended. In a file it
 * is followed by its path, and stays. */
#pragma once
#include "base/error.h"
#include "model/round.h"
#include "sinks/screen/trend.h"

enum {
    CHRONICLE_MAX_ENTRIES = 50000,
    CHRONICLE_PATIENCE = 3, /* a series that misses this many of its rounds on end has ended */
};

struct chronicle_entry {
    struct path path;
    const char *unit;
    bool is_total;
    double last, mean, least, most; /* NAN while there is none. Live, `last` is NAN in a gap too. */
    struct trend trend;

    /* Private. */
    char *names;
    uint64_t key;
    uint64_t serial;
    uint64_t value_count;
    uint64_t seen_in; /* which round */
    uint32_t interval;
    uint32_t misses;
    uint32_t next;
};

/* Start one as `{.is_whole_file = …}`. */
struct chronicle {
    bool is_whole_file;
    size_t count;
    size_t left_out;           /* for the limit: the most in one round, or live in the latest */
    int64_t first_ns, last_ns; /* of the rounds */

    /* Private. */
    struct chronicle_entry *entries; /* a list that starts and ends with the unused entry 0 */
    size_t capacity;
    uint32_t used, tail, first_free;
    struct map by_key;
    uint32_t *by_slot; /* a guess, which the entry's serial confirms */
    size_t slot_capacity;
    uint64_t rounds;
    double cell_ns;
};

void chronicle_release(struct chronicle *chronicle);
/* Fails only when out of memory. */
bool chronicle_add_round(struct chronicle *chronicle, const struct round *round, struct error *err);

/* Entries have numbers, in no order. Give 0 for the first that is shown, and get 0 after the last.
 * They and the entries are valid until the next round. */
size_t chronicle_next(const struct chronicle *chronicle, size_t number);
const struct chronicle_entry *chronicle_entry(const struct chronicle *chronicle, size_t number);

/* The entry's trend in that many columns, at most TREND_MAX_COLUMNS. */
void chronicle_trace(const struct chronicle *chronicle, const struct chronicle_entry *entry,
                     float *columns, size_t count);
