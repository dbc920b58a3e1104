#include "history/batch.h"

#include "base/array.h"
#include "base/hash.h"
#include "history/object.h"

#include <stdlib.h>

enum { MAX_TEXT_BYTES = 512 << 20 };

static struct batch_text text_since(const struct batch *batch, size_t start)
{
    return (struct batch_text){(uint32_t)start, (uint32_t)(batch->texts.size - start)};
}

static struct batch_text keep(struct batch *batch, struct text text)
{
    size_t start = batch->texts.size;

    buffer_add(&batch->texts, text);
    return text_since(batch, start);
}

/* It shares what it can with the birth before, if that was of the series `before`. */
static bool add_birth(struct batch *batch, const struct series *series, const struct series *before)
{
    if (!ARRAY_RESERVE(batch->births, batch->birth_capacity, batch->birth_count + 1))
        return false;

    struct batch_birth *birth = &batch->births[batch->birth_count++];
    if (before && before->schema == series->schema && before->host == series->host) {
        *birth = birth[-1];
    } else {
        size_t start = batch->texts.size;

        object_encode(&batch->texts, series->host, series->schema);
        *birth = (struct batch_birth){.object = text_since(batch, start)};
        birth->object_key = hash_text(batch_text(batch, birth->object));
    }
    if (series->instance && (!before || before->instance != series->instance)) {
        birth->instance = *series->instance;
        birth->name = keep(batch, series->instance->name);
        birth->labels = keep(batch, series->instance->labels);
    }
    birth->counter = (uint32_t)(series->counter - series->schema->counters);
    birth->interval = series->interval;
    birth->is_named = series->is_named;
    return !batch->texts.failed;
}

static bool add_samples(struct batch *batch, struct batch_memory *memory, const struct round *round)
{
    struct batch_sample *copies = batch->samples + batch->sample_count;
    const struct series *newest = NULL;

    for (size_t i = 0; i < round->sample_count; i++) {
        const struct sample *sample = &round->samples[i];
        const struct series *series = sample->series;
        bool is_first =
            series->slot >= memory->capacity || memory->serials[series->slot] != series->serial;

        if (is_first) {
            if (!ARRAY_RESERVE(memory->serials, memory->capacity, (size_t)series->slot + 1) ||
                !add_birth(batch, series, newest))
                return false;
            memory->serials[series->slot] = series->serial;
            newest = series;
        }
        copies[i] = (struct batch_sample){
            series->slot & INT32_MAX, is_first,       sample->raw.items, sample->raw.value,
            sample->raw.second,       sample->totals, sample->value};
    }
    return true;
}

bool batch_add(struct batch *batch, struct batch_memory *memory, const struct round *round,
               bool is_priming)
{
    const struct batch_round copy = {round->time_ns,      round->due,          is_priming,
                                     batch->sample_count, round->sample_count, batch->birth_count};
    size_t text_size = batch->texts.size;

    batch->texts.limit = MAX_TEXT_BYTES;
    if (!ARRAY_RESERVE(batch->rounds, batch->round_capacity, batch->round_count + 1) ||
        !ARRAY_RESERVE(batch->samples, batch->sample_capacity,
                       batch->sample_count + round->sample_count + 1))
        return false;
    if (!add_samples(batch, memory, round)) {
        batch->birth_count = copy.first_birth;
        buffer_truncate(&batch->texts, text_size);
        free(memory->serials);
        *memory = (struct batch_memory){0};
        return false;
    }
    batch->rounds[batch->round_count++] = copy;
    batch->sample_count += round->sample_count;
    return true;
}

size_t batch_size(const struct batch *batch)
{
    return batch->round_count * sizeof *batch->rounds +
           batch->sample_count * sizeof *batch->samples +
           batch->birth_count * sizeof *batch->births + batch->texts.size;
}

void batch_clear(struct batch *batch)
{
    batch->round_count = 0;
    batch->sample_count = 0;
    batch->birth_count = 0;
    buffer_truncate(&batch->texts, 0);
}

void batch_release(struct batch *batch)
{
    free(batch->rounds);
    free(batch->samples);
    free(batch->births);
    buffer_release(&batch->texts);
    *batch = (struct batch){0};
}
