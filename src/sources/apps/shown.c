#include "sources/apps/shown.h"

#include "base/calendar.h"
#include <stdio.h>

enum { TICKS_PER_US = 10, NS_PER_US = 1000 };

/* Of the first counter that a kind is shown as. Any further one is a rate. */
static const struct counter_def first_shown[] = {
    [TACHO_VALUE] = {.type = COUNTER_VALUE},
    [TACHO_TOTAL] = {.type = COUNTER_VALUE, .is_running_total = true},
    [TACHO_RATE] = {.type = COUNTER_RATE},
    [TACHO_LEVEL] = {.type = COUNTER_VALUE},
    [TACHO_GAUGE] = {.type = COUNTER_VALUE},
    [TACHO_DURATION] = {.type = COUNTER_AVERAGE_TIME, .frequency = 1000000000},
    [TACHO_AVERAGE] = {.type = COUNTER_AVERAGE},
    [TACHO_RATIO] = {.type = COUNTER_SAMPLE_FRACTION},
    [TACHO_BUSY] = {.type = COUNTER_QUEUE},
};

size_t shown_expand(const struct tacho_counter *counter, struct shown shown[KIND_MAX_SHOWN])
{
    const char *const *suffixes = tacho_kind_suffixes(counter->kind);
    size_t count = 0;

    for (; suffixes[count]; count++) {
        struct shown *next = &shown[count];

        snprintf(next->name, sizeof next->name, "%s%s", counter->name, suffixes[count]);
        next->def =
            count == 0 ? first_shown[counter->kind] : (struct counter_def){.type = COUNTER_RATE};
        next->def.name = next->name;
        next->def.help = counter->help ? counter->help : "";
    }
    return count;
}

static struct cell pair(uint64_t value, uint64_t second)
{
    return (struct cell){value, second, .is_present = true};
}

/* The word's lowest bits as a signed number, in two's complement. */
static uint64_t low_signed(uint64_t word, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);

    return ((word & (2 * sign - 1)) ^ sign) - sign;
}

/* Follows a sum of which only the lowest bits are known. Shards are not copied at one instant, so
 * it can seem to fall a little: then it waits. One that seems to fall by more has risen by over
 * half its range, perhaps by several ranges more, and that step is refused. */
static bool carry(struct shown_memory *memory, uint64_t sum, unsigned bits)
{
    uint64_t range = UINT64_C(1) << bits;
    uint64_t step = (sum - memory->sum - memory->skipped_sum) & (range - 1);
    bool waits = !memory->skips_next && step >= range - UINT32_MAX;
    bool is_refused = memory->skips_next || (memory->has_sum && !waits && step >= range / 2);

    if (!waits)
        *(is_refused ? &memory->skipped_sum : &memory->sum) += step;
    memory->has_sum = true;
    memory->skips_next = false;
    return !is_refused;
}

/* The second word may be some observations ahead or behind. The first knows its own count. */
static bool observations(const uint64_t words[SEGMENT_WORDS], struct shown_memory *memory,
                         struct cell *cell)
{
    uint64_t count = words[1] + low_signed(words[0] - words[1], SEGMENT_COUNT_BITS);
    bool is_sound =
        carry(memory, (words[0] - count) >> SEGMENT_COUNT_BITS, 64 - SEGMENT_COUNT_BITS);
    uint64_t step = count - memory->count - memory->skipped_count;

    *(is_sound ? &memory->count : &memory->skipped_count) += step;
    *cell = pair(memory->sum, memory->count);
    return is_sound;
}

/* The ends less the beginnings, as if all that is in progress ended now. A copy can have a few ends
 * without their beginnings, but a count far below 0 has overflowed. */
static bool busy_time(uint64_t word, uint64_t now_us, struct shown_memory *memory,
                      struct cell *cell)
{
    uint64_t at_work = low_signed(word, SEGMENT_WORK_BITS);
    uint64_t stamps = (word - at_work) >> SEGMENT_WORK_BITS;
    bool has_overflowed = (int64_t)at_work <= -UINT16_MAX;
    bool is_sound =
        !has_overflowed && carry(memory, stamps + at_work * now_us, 64 - SEGMENT_WORK_BITS);

    memory->skips_next = has_overflowed;
    *cell = pair(memory->sum * TICKS_PER_US, now_us * TICKS_PER_US);
    return is_sound;
}

/* A copy can have an item's leaving without its coming. */
static uint64_t level(const uint64_t words[SEGMENT_WORDS])
{
    return words[0] - words[1] > INT64_MAX ? 0 : words[0] - words[1];
}

bool shown_cells(enum tacho_kind kind, const uint64_t words[SEGMENT_WORDS], uint64_t now_ns,
                 struct shown_memory *memory, struct cell cells[KIND_MAX_SHOWN])
{
    uint64_t clock = now_ns / NS_PER_TICK;

    switch (kind) {
    case TACHO_VALUE:
        cells[0] = pair(words[0], 0);
        break;
    case TACHO_TOTAL:
        cells[0] = pair(words[0], words[0]);
        cells[1] = pair(words[0], clock);
        break;
    case TACHO_RATE:
        cells[0] = pair(words[0], clock);
        break;
    case TACHO_LEVEL:
    case TACHO_GAUGE:
        cells[0] = pair(level(words), 0);
        cells[1] = pair(words[0], clock);
        cells[2] = pair(words[1], clock);
        break;
    case TACHO_DURATION:
    case TACHO_AVERAGE:
    case TACHO_RATIO:
        return observations(words, memory, &cells[0]);
    case TACHO_BUSY:
        return busy_time(words[0], now_ns / NS_PER_US, memory, &cells[0]);
    }
    return true;
}

const char *shown_refusal(enum tacho_kind kind)
{
    if (kind != TACHO_BUSY)
        return "its observations between two reads add up to more than the limit of 2^51";
    return "it passed the limit of 524287 jobs in progress or the limit of 100 days of busy time "
           "between two reads, or more jobs have ended than began";
}
