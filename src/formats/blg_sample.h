/* One sample of a binary log: an item for each path of its layout. A zeroed struct is empty, and it
 * keeps its memory from sample to sample. */
#pragma once
#include "formats/blg_layout.h"
#include "formats/columns.h"
#include "model/reading.h"

enum blg_item_kind { BLG_ITEM_SINGLE = 1, BLG_ITEM_LIST = 2, BLG_ITEM_BLOCK = 5 };

struct blg_item {
    uint8_t kind; /* may be none of those */
    struct bytes body;
};

struct blg_sample {
    struct blg_item *items;

    /* Private. */
    size_t item_capacity;
    struct columns columns;
    struct perf_rows rows;
    struct buffer name;
};

void blg_sample_release(struct blg_sample *sample);

/* Finds the items, and checks all of them but for what blocks hold. They point into the message. */
bool blg_sample_open(struct blg_sample *sample, const struct blg_layout *layout,
                     struct bytes message, struct error *err);
/* What an item's clock of 100 ns read, which is mostly the time in UTC. False if it has none. */
bool blg_item_clock(struct blg_item item, const struct blg_path *path, int64_t *time_ns);
/* Gives the reading a frame of an object that has a schema, if it is wanted. */
void blg_sample_fill(struct blg_sample *sample, const struct blg_layout *layout,
                     const struct blg_object *object, struct reading *reading);
