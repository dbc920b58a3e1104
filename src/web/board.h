/* Where the loop leaves the latest round for the server's thread.
 *
 * The loop never waits for the reader: while one of the two snapshots is being read, it fills the
 * other. */
#pragma once
#include "web/snapshot.h"

/* How long after the start a reader waits for the first round. */
enum { BOARD_FIRST_WAIT_MS = 1000 };

struct board;

/* NULL when out of memory. */
struct board *board_new(void);
void board_free(struct board *board);

/* --- For the loop --------------------------------------------------------------------------- */

/* False when out of memory. */
bool board_post(struct board *board, const struct metric_table *table);
/* Says that the table of the next post is another. */
void board_change_table(struct board *board);
/* Says how soon the next post will come, if all is well. */
void board_promise(struct board *board, uint64_t within_ms);

/* --- For one reader ------------------------------------------------------------------------- */

struct posting {
    const struct snapshot *snapshot; /* NULL if there is none */
    uint64_t number;                 /* another for each post, and never 0 */
    bool is_overdue;                 /* the promise was not kept */
};

/* The snapshot does not change until board_put_back. */
struct posting board_take(struct board *board);
void board_put_back(struct board *board);
