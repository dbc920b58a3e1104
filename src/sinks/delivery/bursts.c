#include "sinks/delivery/bursts.h"

enum {
    /* With what Linux adds to each datagram, either is under half of its default buffer. */
    USUAL_COUNT = 64,
    USUAL_BYTES = 48 << 10,
    USUAL_PAUSE_MS = 3,
    SHORT_PAUSE_MS = 1,
    MAX_SPREAD_MS = 500,
    REPLAY_COUNT = 4,
};

struct bursts bursts_for_rounds(size_t packet_size)
{
    size_t size = packet_size <= USUAL_BYTES / USUAL_COUNT
                      ? USUAL_COUNT
                      : (USUAL_BYTES + packet_size - 1) / packet_size;

    return (struct bursts){size, USUAL_PAUSE_MS, .least_size = size};
}

struct bursts bursts_for_replay(void)
{
    return (struct bursts){REPLAY_COUNT, SHORT_PAUSE_MS};
}

bool bursts_spread(struct bursts *bursts, size_t round_count, size_t waiting_count, uint64_t now_ms)
{
    if (round_count <= bursts->least_size)
        return false;

    uint64_t half_ms = bursts->spread_ms > 0 ? (now_ms - bursts->spread_ms) / 2 : MAX_SPREAD_MS;
    size_t count =
        1 + (size_t)((half_ms < MAX_SPREAD_MS ? half_ms : MAX_SPREAD_MS) / USUAL_PAUSE_MS);
    size_t size = (waiting_count + count - 1) / count;

    bursts->size = size > bursts->least_size ? size : bursts->least_size;
    bursts->spread_ms = now_ms;
    return true;
}

void bursts_hurry(struct bursts *bursts)
{
    bursts->pause_ms = SHORT_PAUSE_MS;
}
