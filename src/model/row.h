/* One instance as the tracker follows it: its selected counters, their past, and their series.
 *
 * A round of many series is as fast as memory is. So what every round needs of a row is kept small
 * and together, apart from its series, which a steady round only points to. */
#pragma once
#include "model/match.h"
#include "model/tracker.h"

/* What all rows share: the slots and serials of their series, and the round that they fill. */
struct ledger {
    struct tracker_counts counts;
    uint32_t *free_slots; /* has room for every slot, so that freeing one cannot fail */
    size_t free_count;
    size_t slot_capacity;
    struct sample *samples;
    size_t sample_count;
    size_t sample_capacity;
};

/* What a counter's definition comes to. */
struct column {
    const struct counter_type *type;
    uint64_t frequency;
};

/* What the rows of one object of one host share. */
struct row_shape {
    const struct schema *schema;
    char *host;
    struct match *match;
    struct column *columns;
};

/* A selected counter of an instance. Its series starts, and gets a serial, with its first cell. */
struct track {
    uint32_t interval;
    uint32_t counter;
};

/* A track that needs cooking: one of any type but a plain value. */
struct pot {
    struct cook cook;
    size_t track;
};

/* An instance, and its tracks in the order of the counters. One that nothing selects is kept too,
 * so that its name is not matched again on every round. */
struct row {
    struct instance instance;
    uint64_t seen_in; /* the last feed that had it */
    uint32_t intervals;
    size_t track_count;
    size_t started_count;
    size_t pot_count;
    struct series *series; /* one a track */
    struct track *tracks;
    struct pot pots[]; /* in the order of their tracks, which follow, and then the texts */
};

/* Copies the instance. NULL when out of memory. */
struct row *row_new(const struct row_shape *shape, struct instance instance);
/* Ends its series. */
void row_free(struct row *row, struct ledger *ledger);

/* The counters that both rows have keep their past, and their series move over with new serials. */
void row_inherit(struct row *row, struct row *former, const struct row_shape *shape,
                 struct ledger *ledger);
/* Adds the samples that are due to the round, which has room for one of each track. */
void row_cook(struct row *row, const struct cell *cells, uint32_t due,
              const struct row_shape *shape, struct ledger *ledger);
/* As row_cook, for cells that were cooked when they were recorded. */
void row_serve(struct row *row, const struct cell *cells, const struct cooked *cooked, uint32_t due,
               struct ledger *ledger);
