/* The chunk that is being written, in memory. What lies before its mark is in the file already.
 * Start one as `{0}`. */
#pragma once
#include "history/batch.h"
#include "history/object.h"
#include "history/strand.h"

enum { DRAFT_MAX_ROUNDS = 600 };

struct draft_object {
    struct draft_object *next;
    uint64_t key;
    struct object *object;
    size_t member_count;
    uint32_t number; /* for whoever packs the draft */
};

/* An instance under one name, or an object without instances. */
struct draft_member {
    uint64_t key;
    struct draft_object *object;
    struct draft_series *first_series;
    struct draft_series *last_series;
    uint32_t rounds_seen; /* 1 more than the last round that it was in, or 0 */
    uint32_t number;      /* for whoever packs the draft */
    struct instance instance;
    char texts[];
};

struct draft_series {
    struct strand strand;
    struct recipe recipe;
    uint32_t member; /* its index */
    uint32_t counter;
    uint32_t interval;
    uint32_t holders; /* slots */
    bool is_named;
    struct draft_series *next; /* of its member */
};

struct draft_round {
    int64_t time_ns;
    uint32_t due;
    bool is_priming;
    size_t first_in_order; /* rounds with the same members share them */
    size_t member_count;
};

struct draft {
    struct draft_round rounds[DRAFT_MAX_ROUNDS];
    size_t round_count;
    size_t marked_rounds;
    uint32_t *order; /* each round's members, as they came */
    struct draft_member **members;
    size_t member_count;
    struct draft_object *objects;
    size_t series_count;
    size_t growth;             /* bytes that it has gained since it was last restarted */
    bool has_met_large_object; /* past OBJECT_MAX_BYTES, whose samples are not kept */

    /* Private. */
    size_t order_count;
    size_t order_capacity;
    size_t member_capacity;
    struct map member_by_key;
    struct draft_series **by_slot;
    size_t slot_capacity;
};

/* Adds a round of the batch; there must be room for it. Every round of every batch must be added,
 * in order. Returns how many samples were kept: all, unless memory ran out or an object is too
 * large. */
size_t draft_add(struct draft *draft, const struct batch *batch, const struct batch_round *round);
/* Moves the mark to the end. */
void draft_mark(struct draft *draft);
/* Drops the rounds, and the series that have ended. */
void draft_restart(struct draft *draft);
void draft_release(struct draft *draft);
