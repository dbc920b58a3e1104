#include "support/block_rig.h"

#include "base/hash.h"
#include "base/number.h"
#include "support/paths.h"

#include <stdio.h>
#include <stdlib.h>

enum { LIMIT = 64 << 20 };

struct block_rig *block_rig_new(const char *path, const char *names, struct perf_labeller labeller)
{
    struct block_rig *rig = calloc(1, sizeof *rig);

    assert_non_null(rig);
    rig->text.limit = LIMIT;
    rig->selection = paths_select(path);
    rig->decoder = perf_decoder_new(&rig->names, labeller);
    rig->reading = reading_new("here");
    rig->tracker = tracker_new(rig->selection);
    block_rig_load(rig, PERF_TABLE_NAMES, names);
    return rig;
}

void block_rig_free(struct block_rig *rig)
{
    tracker_free(rig->tracker);
    reading_free(rig->reading);
    perf_decoder_free(rig->decoder);
    selection_release(rig->selection);
    perf_names_release(&rig->names);
    buffer_release(&rig->text);
    free(rig);
}

static struct buffer *empty_text(struct block_rig *rig)
{
    buffer_truncate(&rig->text, 0);
    return &rig->text;
}

void block_rig_load(struct block_rig *rig, enum perf_table table, const char *strings)
{
    struct error err;

    fake_table_add(empty_text(rig), strings);
    assert_true(perf_names_load(&rig->names, table, fake_bytes(&rig->text), &err));
}

void block_rig_begin(struct block_rig *rig)
{
    reading_begin(rig->reading, (struct question){rig->selection, ALL_INTERVALS, 0});
}

void block_rig_end(struct block_rig *rig)
{
    tracker_begin(rig->tracker, reading_question(rig->reading).time_ns);
    tracker_feed(rig->tracker, rig->reading);
}

void block_rig_feed_bytes(struct block_rig *rig, struct bytes bytes)
{
    uint8_t *copy = block_rig_copy(bytes);
    struct perf_block block;
    struct error err;

    block_rig_begin(rig);
    if (perf_block_open(&block, (struct bytes){copy, bytes.size}, &err))
        perf_decoder_read(rig->decoder, &block, rig->reading);
    free(copy);
    block_rig_end(rig);
}

void block_rig_feed(struct block_rig *rig, struct fake_block block)
{
    fake_block_add(empty_text(rig), block);
    unit_keep_input(buffer_text(&rig->text));
    block_rig_feed_bytes(rig, fake_bytes(&rig->text));
}

struct text block_rig_values(struct block_rig *rig)
{
    struct round round = tracker_round(rig->tracker);
    struct buffer *out = empty_text(rig);

    for (size_t i = 0; i < round.sample_count; i++) {
        struct path path = series_path(round.samples[i].series);

        path.host = (struct text){0};
        path_add(out, path, '?');
        buffer_add_byte(out, '=');
        if (sample_has_value(&round.samples[i]))
            number_add(out, round.samples[i].value);
        else
            buffer_add_byte(out, '-');
        buffer_add_byte(out, ';');
    }
    return buffer_text(out);
}

struct text block_rig_instances(struct block_rig *rig)
{
    struct buffer *out = empty_text(rig);
    const struct frame *frame;

    for (size_t position = 0; (frame = reading_next_frame(rig->reading, &position));) {
        for (size_t row = 0; row < frame->row_count; row++) {
            struct instance instance = frame_instance(frame, row);
            struct text key;
            struct text value;

            buffer_add(out, instance.name);
            while (instance_next_label(&instance.labels, &key, &value))
                buffer_add_format(out, "{%.*s=%.*s}", TEXT_ARGS(key), TEXT_ARGS(value));
            buffer_add_string(out, instance.is_total ? "!;" : ";");
        }
    }
    return buffer_text(out);
}

struct text block_rig_problems(struct block_rig *rig)
{
    struct buffer *out = empty_text(rig);
    const struct problem *problem;

    for (size_t position = 0; (problem = reading_next_problem(rig->reading, &position));)
        buffer_add_format(out, "%s: %s;", problem->subject, problem->cause.message);
    return buffer_text(out);
}

const struct sample *block_rig_sample(const struct block_rig *rig, const char *path)
{
    struct round round = tracker_round(rig->tracker);
    struct path wanted = paths_parse(path);

    for (size_t i = 0; i < round.sample_count; i++) {
        struct path found = series_path(round.samples[i].series);

        if (text_equal(found.object, wanted.object) && text_equal(found.counter, wanted.counter) &&
            text_equal(found.instance, wanted.instance))
            return &round.samples[i];
    }
    fail_msg("the round has no %s", path);
    abort();
}

struct buffer block_rig_read_real(unsigned sample, size_t object)
{
    static const char *const objects[BLOCK_RIG_REAL_OBJECTS] = {
        "LogicalDisk", "Memory", "Network_Interface", "PhysicalDisk", "Process", "Processor",
        "System",      "TCPv4"};
    char name[64];

    snprintf(name, sizeof name, "perfblocks/s%u_%s.bin", sample, objects[object]);
    return unit_read(unit_shared_file(name));
}

struct block_rig *block_rig_new_real(void)
{
    /* One name a line, after its index and a tab. */
    struct buffer names = unit_read(unit_shared_file("perfblocks/names.tsv"));

    for (size_t i = 0; i < names.size; i++) {
        if (names.data[i] == '\t' || names.data[i] == '\n')
            names.data[i] = '|';
    }
    struct block_rig *rig =
        block_rig_new("\\*\\*", buffer_string(&names), (struct perf_labeller){0});
    buffer_release(&names);
    return rig;
}

void block_rig_feed_real(struct block_rig *rig, unsigned sample)
{
    block_rig_begin(rig);
    for (size_t i = 0; i < BLOCK_RIG_REAL_OBJECTS; i++) {
        struct buffer bytes = block_rig_read_real(sample, i);
        struct perf_block block;
        struct error err;

        assert_true(perf_block_open(&block, fake_bytes(&bytes), &err));
        perf_decoder_read(rig->decoder, &block, rig->reading);
        buffer_release(&bytes);
    }
    block_rig_end(rig);
}

uint8_t *block_rig_copy(struct bytes bytes)
{
    uint8_t *copy = malloc(bytes.size > 0 ? bytes.size : 1);

    if (!copy)
        abort();
    if (bytes.size > 0)
        memcpy(copy, bytes.data, bytes.size);
    return copy;
}

void block_rig_corrupt(uint8_t *bytes, size_t size, uint64_t seed)
{
    static const uint32_t awkward[] = {0,  1,     3,          4,          24,         40,
                                       64, 65536, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFD, 0xFFFFFFFF};

    for (uint64_t i = 0; i <= seed % 4; i++) {
        uint64_t random = hash_pair(seed, i);
        size_t at = (size_t)(random >> 32) % (size - 3);

        if (random & 1)
            bytes[at] = (uint8_t)(random >> 8);
        else
            memcpy(bytes + at / 4 * 4, &awkward[(random >> 8 & 0xFF) % COUNT_OF(awkward)], 4);
    }
}
