/* One object of one host as the tracker follows it: a row for each instance, found by identity. */
#pragma once
#include "model/row.h"

struct table {
    struct row_shape shape;
    struct row **rows;
    size_t row_count;

    /* Private. */
    size_t row_capacity;
    uint64_t feeds;
    struct map by_identity;
    uint32_t likely_row; /* the one after that of the last instance */
    struct map by_name;  /* made when it is needed, and emptied when the rows change */
};

/* For frames like this one. False when out of memory; release it either way. */
bool table_init(struct table *table, const struct frame *frame, const struct selection *selection);
void table_release(struct table *table, struct ledger *ledger);

/* Cooks what is due into the ledger's round. */
void table_feed(struct table *table, const struct frame *frame, uint32_t due,
                struct ledger *ledger);
/* Ends a read, with or without a feed: drops the instances that were due and did not come. */
void table_drop_leavers(struct table *table, uint32_t due, struct ledger *ledger);
/* The next cell of each series is its first. */
void table_forget_past(struct table *table);
/* False if the table is of no more use: nothing selects it, or memory ran out. */
bool table_select(struct table *table, const struct selection *selection, struct ledger *ledger);

/* Narrows the rows from *first to before *end down to those that the path can select. */
void table_narrow(struct table *table, struct path path, size_t *first, size_t *end);
