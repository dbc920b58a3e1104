/* Rounds, copied so that another thread can record them. A series' names travel only with its
 * first sample. A batch keeps its memory when it is emptied. */
#pragma once
#include "base/buffer.h"
#include "model/round.h"

/* Some of batch.texts. */
struct batch_text {
    uint32_t at;
    uint32_t size;
};

/* The series that holds a slot from now on. */
struct batch_birth {
    struct batch_text object; /* see object_encode */
    uint64_t object_key;      /* a hash of that */
    struct instance instance; /* without its texts, which follow */
    struct batch_text name;
    struct batch_text labels;
    uint32_t counter;
    uint32_t interval;
    bool is_named;
};

struct batch_sample {
    uint32_t slot : 31;
    uint32_t is_first : 1; /* it takes the next birth */
    uint32_t items;
    uint64_t value;
    uint64_t second;
    struct totals totals;
    double cooked;
};

struct batch_round {
    int64_t time_ns;
    uint32_t due;
    bool is_priming;
    size_t first_sample;
    size_t sample_count;
    size_t first_birth;
};

/* Start one as `{0}`. */
struct batch {
    struct batch_round *rounds;
    size_t round_count;
    struct batch_sample *samples;
    size_t sample_count;
    struct batch_birth *births;
    size_t birth_count;
    struct buffer texts;

    /* Private. */
    size_t round_capacity;
    size_t sample_capacity;
    size_t birth_capacity;
};

/* Which series the batches so far have named. Start as `{0}`, and free `serials`. */
struct batch_memory {
    uint64_t *serials; /* by slot */
    size_t capacity;
};

/* False when out of memory; the batch is then as it was. */
bool batch_add(struct batch *batch, struct batch_memory *memory, const struct round *round,
               bool is_priming);
/* About how many bytes it holds. */
size_t batch_size(const struct batch *batch);
void batch_clear(struct batch *batch);
void batch_release(struct batch *batch);

static inline struct text batch_text(const struct batch *batch, struct batch_text text)
{
    return text_head(text_skip(buffer_text(&batch->texts), text.at), text.size);
}
