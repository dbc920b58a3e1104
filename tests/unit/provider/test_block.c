#include "provider/block.h"
#include "support/block_rig.h"

enum { LEVEL, RATE, LATENCY, SIZE, HITS, BUSY, COUNTERS, TICKS_PER_SECOND = 1000 };
enum { SAMPLE_FRACTION = 0x20C20400 };

static const struct counter_def counters[COUNTERS] = {
    [LEVEL] = {"Level", COUNTER_VALUE},
    [RATE] = {"Rate", COUNTER_RATE},
    [LATENCY] = {"Latency", COUNTER_AVERAGE_TIME, .frequency = 1000000000},
    [SIZE] = {"Size", COUNTER_AVERAGE},
    [HITS] = {"Hits", SAMPLE_FRACTION},
    [BUSY] = {"Busy", COUNTER_QUEUE},
};
static const struct schema schema = {"App", "", true, counters, COUNTERS};
static const struct block_context context = {5000, 7001, TICKS_PER_SECOND};

#define NAMES "5000|App|5002|Level|5004|Rate|5006|Latency|5008|Size|5010|Hits|5012|Busy"

/* Puts the frame's object behind a header, as Windows does. */
static struct buffer make_block(const struct frame *frame, unsigned second)
{
    enum { TOTAL_LENGTH_AT = 20, OBJECT_COUNT_AT = 28 };
    static const struct fake_object none[1];
    struct buffer block = {.limit = 1 << 20};

    fake_block_add(&block, fake_block_at(second, none));
    block_add_object(&block, frame, &context);
    fake_poke(&block, TOTAL_LENGTH_AT, (uint32_t)block.size);
    fake_poke(&block, OBJECT_COUNT_AT, 1);
    return block;
}

static void feed(struct block_rig *rig, const struct frame *frame, unsigned second)
{
    struct buffer block = make_block(frame, second);

    block_rig_feed_bytes(rig, fake_bytes(&block));
    assert_text(block_rig_problems(rig), "");
    buffer_release(&block);
}

static struct perf_object parse(const struct buffer *bytes)
{
    struct perf_block block;
    struct perf_object object, after;
    struct error err;

    assert_true(perf_block_open(&block, fake_bytes(bytes), &err));
    assert_int_equal(perf_block_next(&block, &object, &err), PERF_STEP_OBJECT);
    assert_int_equal(perf_block_next(&block, &after, &err), PERF_STEP_END);
    return object;
}

static size_t add_row(struct frame *frame, const char *name)
{
    return frame_add_row(frame, (struct instance_key){.name = text_from(name)});
}

TEST(every_type_cooks_to_its_value_on_the_readers_clocks)
{
    struct block_rig *rig = block_rig_new("\\App(*)\\*", NAMES, (struct perf_labeller){0});
    struct frame *frame = frame_new(&schema);

    for (uint64_t step = 1; step <= 2; step++) {
        frame_reset(frame, "", 0);
        add_row(frame, "a");
        frame_set(frame, 0, LEVEL, UINT64_C(5000000000) + step);
        frame_set(frame, 0, RATE, UINT64_C(6000000000) * step);
        frame_set_pair(frame, 0, LATENCY, UINT64_C(3000000000) * step, 12 * step);
        frame_set_pair(frame, 0, SIZE, 900 * step, 3 * step);
        frame_set_pair(frame, 0, HITS, 3 * step, 4 * step);
        frame_set(frame, 0, BUSY, 70000000 * step);
        feed(rig, frame, 2 * (unsigned)step);
    }
    assert_text(block_rig_values(rig), "\\App(a)\\Level=5000000002;\\App(a)\\Rate=3000000000;"
                                       "\\App(a)\\Latency=0.25;\\App(a)\\Size=300;"
                                       "\\App(a)\\Hits=75;\\App(a)\\Busy=3.5;");
    frame_free(frame);
    block_rig_free(rig);
}

TEST(names_are_utf16_and_the_reader_numbers_namesakes)
{
    struct block_rig *rig = block_rig_new("\\App(*)\\Level", NAMES, (struct perf_labeller){0});
    struct frame *frame = frame_new(&schema);

    frame_reset(frame, "", 0);
    add_row(frame, "grün 🐢");
    add_row(frame, "twin");
    add_row(frame, "twin");
    frame_add_row(frame, (struct instance_key){.name = TEXT_OF("_Total"), .is_total = true});
    feed(rig, frame, 0);
    assert_text(block_rig_instances(rig), "grün 🐢;twin;twin#1;_Total!;");
    frame_free(frame);
    block_rig_free(rig);
}

TEST(all_is_aligned_whatever_the_length_of_a_name)
{
    struct frame *frame = frame_new(&schema);
    struct perf_instance instance;
    struct perf_counter counter;

    frame_reset(frame, "", 0);
    for (size_t length = 1; length <= 8; length++)
        add_row(frame, &"abcdefgh"[8 - length]);

    struct buffer block = make_block(frame, 0);
    struct perf_object object = parse(&block);
    assert_int_equal(block.size % 8, 0);
    assert_int_equal(object.instance_count, 8);
    while (perf_object_next_instance(&object, &instance))
        assert_int_equal(((const char *)instance.values.bytes.data - block.data) % 8, 0);
    while (perf_object_next_counter(&object, &counter))
        assert_int_equal(counter.value.offset % 8, 0);
    buffer_release(&block);
    frame_free(frame);
}

TEST(without_instances_it_still_has_its_definitions_and_bases)
{
    static const uint32_t expected[][3] = {
        {5002, 7003, COUNTER_VALUE},        {5004, 7005, COUNTER_RATE},
        {5006, 7007, COUNTER_AVERAGE_TIME}, {0, 0, 0x40030402},
        {5008, 7009, COUNTER_AVERAGE},      {0, 0, 0x40030402},
        {5010, 7011, SAMPLE_FRACTION},      {0, 0, 0x40030401},
        {5012, 7013, COUNTER_QUEUE},
    };
    struct frame *frame = frame_new(&schema);
    struct perf_counter counter;

    frame_reset(frame, "", 0);

    struct buffer block = make_block(frame, 0);
    struct perf_object object = parse(&block);
    assert_true(object.has_instances);
    assert_int_equal(object.instance_count, 0);
    assert_int_equal(object.help_index, 7001);
    assert_int_equal(object.counter_count, COUNT_OF(expected));
    for (size_t i = 0; perf_object_next_counter(&object, &counter); i++) {
        assert_int_equal(counter.name_index, expected[i][0]);
        assert_int_equal(counter.help_index, expected[i][1]);
        assert_int_equal(counter.type, expected[i][2]);
    }
    buffer_release(&block);
    frame_free(frame);
}

TEST(a_buffer_that_is_too_small_fails_at_any_size)
{
    struct frame *frame = frame_new(&schema);
    struct buffer whole = {.limit = 1 << 20};

    frame_reset(frame, "", 0);
    add_row(frame, "a");
    block_add_object(&whole, frame, &context);
    for (size_t limit = 0; limit < whole.size; limit++) {
        struct buffer part = {.limit = limit};

        block_add_object(&part, frame, &context);
        assert_true(part.failed);
        buffer_release(&part);
    }
    buffer_release(&whole);
    frame_free(frame);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_cooks_to_its_value_on_the_readers_clocks),
        cmocka_unit_test(names_are_utf16_and_the_reader_numbers_namesakes),
        cmocka_unit_test(all_is_aligned_whatever_the_length_of_a_name),
        cmocka_unit_test(without_instances_it_still_has_its_definitions_and_bases),
        cmocka_unit_test(a_buffer_that_is_too_small_fails_at_any_size),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
