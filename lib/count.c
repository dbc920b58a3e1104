/* The counting calls. Each but tacho_set is an addition to a word of this thread's shard. */
#include "instance.h"
#include "thread_lease.h"

#ifdef __GNUC__
#define RARE __attribute__((cold, noinline))
#else
#define RARE
#endif

/* The kinds that each call is for. */
enum {
    FOR_SET = 1 << TACHO_VALUE,
    FOR_SUB = 1 << TACHO_LEVEL | 1 << TACHO_GAUGE,
    FOR_ADD = 1 << TACHO_TOTAL | 1 << TACHO_RATE | FOR_SUB,
    FOR_OBSERVE = 1 << TACHO_DURATION | 1 << TACHO_AVERAGE | 1 << TACHO_RATIO,
    FOR_WORK = 1 << TACHO_BUSY,
};

static inline bool is_of(const struct tacho *stats, size_t counter, unsigned kinds)
{
    return stats && counter < stats->count && stats->kind_bits[counter] & kinds;
}

/* No other thread writes there. The store is atomic so that a reader never sees half of it, which
 * takes no locked instruction. */
static inline void add_alone(_Atomic uint64_t *own, uint64_t amount)
{
    atomic_store_explicit(own, atomic_load_explicit(own, memory_order_relaxed) + amount,
                          memory_order_relaxed);
}

RARE static void add_without_shard(struct tacho *stats, size_t word, uint64_t amount)
{
    unsigned lease = lease_current() == LEASE_NONE ? tacho_lease_take() : LEASE_REFUSED;

    if (stats->shards[lease])
        add_alone(&stats->shards[lease][word], amount);
    else
        atomic_fetch_add_explicit(&stats->shared[word], amount, memory_order_relaxed);
}

static inline void add(struct tacho *stats, size_t word, uint64_t amount)
{
    _Atomic uint64_t *shard = stats->shards[lease_current()];

    if (shard)
        add_alone(&shard[word], amount);
    else
        add_without_shard(stats, word, amount);
}

void tacho_set(struct tacho *stats, size_t counter, int64_t value)
{
    if (is_of(stats, counter, FOR_SET))
        atomic_store_explicit(&stats->shared[counter * SEGMENT_WORDS], (uint64_t)value,
                              memory_order_relaxed);
}

void tacho_add(struct tacho *stats, size_t counter, uint64_t amount)
{
    if (is_of(stats, counter, FOR_ADD))
        add(stats, counter * SEGMENT_WORDS, amount);
}

void tacho_sub(struct tacho *stats, size_t counter, uint64_t amount)
{
    if (is_of(stats, counter, FOR_SUB))
        add(stats, counter * SEGMENT_WORDS + 1, amount);
}

void tacho_observe(struct tacho *stats, size_t counter, uint64_t value)
{
    if (!is_of(stats, counter, FOR_OBSERVE))
        return;
    if (is_of(stats, counter, 1 << TACHO_RATIO))
        value = value != 0;
    add(stats, counter * SEGMENT_WORDS, (value << SEGMENT_COUNT_BITS) + 1);
    add(stats, counter * SEGMENT_WORDS + 1, 1);
}

static uint64_t end_of_work(void)
{
    return (tacho_now() / 1000 << SEGMENT_WORK_BITS) - 1;
}

void tacho_begin(struct tacho *stats, size_t counter)
{
    if (is_of(stats, counter, FOR_WORK))
        add(stats, counter * SEGMENT_WORDS, 0 - end_of_work());
}

void tacho_end(struct tacho *stats, size_t counter)
{
    if (is_of(stats, counter, FOR_WORK))
        add(stats, counter * SEGMENT_WORDS, end_of_work());
}
