#include "web/board.h"

#include "base/calendar.h"
#include "os/clock.h"

#include <stdlib.h>
#include <uv.h>

struct sheet {
    struct snapshot snapshot;
    uint64_t table_number;
};

struct board {
    uv_mutex_t mutex; /* the reader holds it only for moments */
    uv_cond_t posted;
    uint64_t first_by_ns;
    uint64_t next_by_ns;
    uint64_t post_count;
    uint64_t table_number;
    struct sheet sheets[2];
    struct sheet *latest; /* or NULL */
    struct sheet *taken;  /* or NULL */
};

struct board *board_new(void)
{
    struct board *board = calloc(1, sizeof *board);

    if (board && uv_mutex_init(&board->mutex) == 0) {
        board->first_by_ns = clock_monotonic_ns() + BOARD_FIRST_WAIT_MS * NS_PER_MS;
        if (uv_cond_init(&board->posted) == 0)
            return board;
        uv_mutex_destroy(&board->mutex);
    }
    free(board);
    return NULL;
}

void board_free(struct board *board)
{
    if (!board)
        return;
    for (size_t i = 0; i < COUNT_OF(board->sheets); i++)
        snapshot_release(&board->sheets[i].snapshot);
    uv_cond_destroy(&board->posted);
    uv_mutex_destroy(&board->mutex);
    free(board);
}

bool board_post(struct board *board, const struct metric_table *table)
{
    uv_mutex_lock(&board->mutex);
    struct sheet *sheet = &board->sheets[board->taken == &board->sheets[0] ? 1 : 0];
    if (sheet->table_number != board->table_number)
        snapshot_release(&sheet->snapshot);
    sheet->table_number = board->table_number;

    bool is_posted = snapshot_take(&sheet->snapshot, table);
    board->latest = is_posted ? sheet : NULL;
    board->post_count++;
    uv_cond_signal(&board->posted);
    uv_mutex_unlock(&board->mutex);
    return is_posted;
}

void board_change_table(struct board *board)
{
    board->table_number++;
}

void board_promise(struct board *board, uint64_t within_ms)
{
    uv_mutex_lock(&board->mutex);
    board->next_by_ns = clock_monotonic_ns() + within_ms * NS_PER_MS;
    uv_mutex_unlock(&board->mutex);
}

struct posting board_take(struct board *board)
{
    uv_mutex_lock(&board->mutex);
    uint64_t now_ns = clock_monotonic_ns();
    for (; board->post_count == 0 && now_ns < board->first_by_ns; now_ns = clock_monotonic_ns())
        (void)uv_cond_timedwait(&board->posted, &board->mutex, board->first_by_ns - now_ns);

    const struct posting posting = {board->latest ? &board->latest->snapshot : NULL,
                                    board->post_count, now_ns > board->next_by_ns};
    board->taken = board->latest;
    uv_mutex_unlock(&board->mutex);
    return posting;
}

void board_put_back(struct board *board)
{
    uv_mutex_lock(&board->mutex);
    board->taken = NULL;
    uv_mutex_unlock(&board->mutex);
}
