/* How many datagrams go out between two pauses. Those that come faster than a receiver reads are
 * lost without a word, once its buffer is full. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bursts {
    size_t size; /* datagrams */
    uint64_t pause_ms;

    /* Private. */
    size_t least_size;
    uint64_t spread_ms; /* when a round was last spread out; 0 for never */
};

/* Live rounds go in bursts that a socket's usual buffer holds. A file waits, so it goes gently. */
struct bursts bursts_for_rounds(size_t packet_size);
struct bursts bursts_for_replay(void);

/* For live rounds. Whether one of that many datagrams takes more than one burst. If so, the bursts
 * are sized for all that waits to be gone in half a second, or half the time since the last such
 * round if that is less. */
bool bursts_spread(struct bursts *bursts, size_t round_count, size_t waiting_count,
                   uint64_t now_ms);
/* For the end of a run, which has little time. */
void bursts_hurry(struct bursts *bursts);
