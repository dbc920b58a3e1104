#include "formats/perf_decoder.h"
#include "support/block_rig.h"

#include <stdlib.h>

enum {
    RAW_32 = 0x00010000,
    RAW_FRACTION = 0x20020400,
    RAW_BASE = 0x40030403,
    AVERAGE_BASE = 0x40030402,
    TIMESTAMP = 0x40030500,
    MULTI_BASE = 0x42030500,
    RATE_32 = 0x10410400,
    TICK_TIMER = 0x20410500,
    OBJECT_TIMER = 0x20610500,
    PRECISION_TIMER = 0x20570500,
    MULTI_TIMER = 0x22510500,
    NO_DATA = 0x40000200,
    TEXT = 0x00000B00,
};

#define NAMES "2|A|4|B|6|C|8|D|10|O|20|P|30|O"
#define SINGLE(counters, ...)                                 \
    {                                                         \
        10, counters, FAKE_INSTANCES({"", {__VA_ARGS__}}), -1 \
    }

static struct block_rig *new_rig(const char *path)
{
    return block_rig_new(path, NAMES, (struct perf_labeller){0});
}

TEST(each_type_is_timed_by_its_own_clock)
{
    const struct fake_counter *counters = FAKE_COUNTERS(
        {2, TICK_TIMER, 8}, {4, COUNTER_BUSY, 8}, {6, OBJECT_TIMER, 8}, {8, COUNTER_ELAPSED, 8});
    struct block_rig *rig = new_rig("\\*\\*");

    for (unsigned i = 0; i < 2; i++) {
        struct fake_object objects[2] = {SINGLE(counters, 200 * i, 4000000 * i, 30 * i, 25)};

        objects[0].ticks = 100 + 100 * i;
        objects[0].ticks_per_second = 50;
        block_rig_feed(rig, fake_block_at(2 * i, objects));
    }
    assert_text(block_rig_values(rig), "\\O\\A=10;\\O\\B=20;\\O\\C=30;\\O\\D=3.5;");
    block_rig_free(rig);
}

TEST(a_base_is_the_next_definition_wherever_its_value_lies)
{
    const struct fake_counter *counters =
        FAKE_COUNTERS({2, RAW_FRACTION, 4, 4}, {2, RAW_BASE, 4, 64}, {4, PRECISION_TIMER, 8, 8},
                      {4, TIMESTAMP, 8, 56}, {6, COUNTER_AVERAGE_TIME, 8, 16},
                      {6, AVERAGE_BASE, 4, 64}, {8, MULTI_TIMER, 8, 24}, {8, MULTI_BASE, 8, 48});
    struct block_rig *rig = new_rig("\\*\\*");

    block_rig_feed(rig, fake_block_at(0, FAKE_OBJECTS(SINGLE(counters, 0))));
    block_rig_feed(rig, fake_block_at(1, FAKE_OBJECTS(SINGLE(counters, 1, 4, 30, 300, 8000000000, 4,
                                                             10000000, 5))));
    assert_text(block_rig_values(rig), "\\O\\A=25;\\O\\B=10;\\O\\C=2000000;\\O\\D=20;");
    block_rig_free(rig);
}

TEST(a_32_bit_counter_wraps)
{
    const struct fake_counter *counters = FAKE_COUNTERS({2, RATE_32, 4});
    struct block_rig *rig = new_rig("\\*\\*");

    block_rig_feed(rig, fake_block_at(0, FAKE_OBJECTS(SINGLE(counters, UINT32_MAX - 9))));
    block_rig_feed(rig, fake_block_at(2, FAKE_OBJECTS(SINGLE(counters, 10))));
    assert_text(block_rig_values(rig), "\\O\\A=10;");
    block_rig_free(rig);
}

TEST(what_has_no_value_gives_no_series)
{
    const struct fake_counter *counters =
        FAKE_COUNTERS({2, TEXT, 16}, {2, NO_DATA, 0}, {2, 0x12345678, 4}, {2, RAW_32, 4},
                      {4, RAW_32, 2}, {6, COUNTER_ELAPSED, 8}, {8, RAW_FRACTION, 4});
    struct block_rig *rig = new_rig("\\*\\*");

    block_rig_feed(rig, fake_block_at(0, FAKE_OBJECTS(SINGLE(counters, 1, 1, 1, 7, 1, 1, 1),
                                                      {20, counters}, {40, counters, NULL, -3})));
    assert_text(block_rig_values(rig), "\\O\\A=7;");
    assert_text(block_rig_problems(rig), "");
    block_rig_free(rig);
}

TEST(a_path_may_use_either_language_or_indexes_and_output_is_english)
{
    static const char *const paths[] = {"\\O\\b", "\\objekt\\ZÄHLER", "\\10\\4", "\\Obj*\\4"};
    const struct fake_counter *counters = FAKE_COUNTERS({2, RAW_32, 4}, {4, RAW_32, 4});

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct block_rig *rig = new_rig(paths[i]);

        block_rig_load(rig, PERF_TABLE_LOCAL_NAMES, "4|Zähler|10|Objekt");
        block_rig_load(rig, PERF_TABLE_HELP, "5|Counts.");
        block_rig_feed(rig, fake_block_at(0, FAKE_OBJECTS(SINGLE(counters, 1, 2))));
        assert_text(block_rig_values(rig), "\\O\\B=2;");
        assert_string_equal(block_rig_sample(rig, "\\O\\B")->series->counter->help, "Counts.");
        block_rig_free(rig);
    }
}

TEST(only_what_is_wanted_is_decoded)
{
    const struct fake_counter *counters = FAKE_COUNTERS({2, RAW_32, 4}, {4, RAW_32, 4});
    struct block_rig *rig = new_rig("\\O\\B");
    size_t position = 0;

    block_rig_feed(rig, fake_block_at(0, FAKE_OBJECTS({20, counters, FAKE_INSTANCES({"x"})},
                                                      SINGLE(counters, 1, 2))));
    const struct cell *cells = frame_cells(reading_next_frame(rig->reading, &position), 0);
    assert_false(cells[0].is_present);
    assert_true(cells[1].is_present);
    assert_null(reading_next_frame(rig->reading, &position));
    position = 0;
    assert_string_equal(reading_next_schema(rig->reading, &position)->name, "P");
    block_rig_free(rig);
}

TEST(rates_survive_new_names_and_moved_values)
{
    struct block_rig *rig = new_rig("\\*\\*");

    block_rig_feed(rig, fake_block_at(0, FAKE_OBJECTS(SINGLE(FAKE_COUNTERS({2, RATE_32, 4}), 5))));
    block_rig_load(rig, PERF_TABLE_NAMES, NAMES "|9000|Installed Later");
    block_rig_feed(rig,
                   fake_block_at(1, FAKE_OBJECTS(SINGLE(FAKE_COUNTERS({2, RATE_32, 4, 40}), 8))));
    assert_text(block_rig_values(rig), "\\O\\A=3;");
    block_rig_free(rig);
}

TEST(of_two_objects_with_one_name_the_first_counts)
{
    const struct fake_counter *counters = FAKE_COUNTERS({2, RAW_32, 4});
    struct block_rig *rig = new_rig("\\*\\*");

    block_rig_feed(rig, fake_block_at(0, FAKE_OBJECTS(SINGLE(counters, 1), SINGLE(counters, 2),
                                                      {30, counters, FAKE_INSTANCES({"x"})})));
    assert_text(block_rig_values(rig), "\\O\\A=1;");
    assert_text(block_rig_problems(rig),
                "O: objects 10 and 30 both have this name; the second is skipped;");
    block_rig_free(rig);
}

TEST(a_damaged_object_is_named_and_the_others_are_kept)
{
    const struct fake_counter *counters = FAKE_COUNTERS({2, RAW_32, 4});
    struct block_rig *rig = new_rig("\\*\\*");

    block_rig_feed(rig, fake_block_at(0, FAKE_OBJECTS({20, counters, NULL, 5}, SINGLE(counters, 1),
                                                      {40, counters, NULL, -9})));
    assert_text(block_rig_values(rig), "\\O\\A=1;");
    assert_text(block_rig_problems(rig), "P: damaged: instance 1 of 5 does not fit;"
                                         "object 40: damaged: it claims -9 instances;");
    block_rig_free(rig);
}

/* --- Real blocks ---------------------------------------------------------------------------- */

TEST(real_blocks_give_the_expected_values)
{
    static const struct {
        const char *path;
        double values[2];
    } expected[] = {
        {"\\Processor(_Total)\\% Processor Time", {NAN, 82.1481131553226}},
        {"\\Process(Idle)\\% Processor Time", {NAN, 17.8518868446774}},
        {"\\Memory\\Available MBytes", {79, 107}},
        {"\\Memory\\Pages/sec", {NAN, 346.885918732562}},
        {"\\LogicalDisk(C:)\\% Free Space", {75.1880114255751, 75.1880114255751}},
        {"\\LogicalDisk(C:)\\% Disk Time", {NAN, 31.1731441601715}},
        {"\\LogicalDisk(C:)\\Avg. Disk sec/Read", {NAN, 0.00780314393816928}},
        {"\\System\\System Up Time", {2002.1606361, 2062.1157831}},
        {"\\System\\Processes", {50, 50}},
    };
    /* Series of all but Process, then 51 instances of its 28 counters. */
    const size_t series = 69 + 42 + 35 + 34 + 30 + 17 + 9 + 51 * 28;
    struct block_rig *rig = block_rig_new_real();

    for (unsigned sample = 0; sample < 2; sample++) {
        block_rig_feed_real(rig, sample);
        assert_text(block_rig_problems(rig), "");
        assert_int_equal(tracker_round(rig->tracker).sample_count, series);
        for (size_t i = 0; i < COUNT_OF(expected); i++) {
            const struct sample *found = block_rig_sample(rig, expected[i].path);

            if (isnan(expected[i].values[sample]))
                assert_false(sample_has_value(found));
            else
                assert_near(found->value, expected[i].values[sample]);
        }
    }
    block_rig_free(rig);
}

/* --- Sweeps, for the sanitizers to watch ---------------------------------------------------- */

static void sweep(struct bytes whole, uint64_t seeds)
{
    struct block_rig *rig = new_rig("\\*\\*");

    block_rig_feed_bytes(rig, whole);

    size_t series = tracker_round(rig->tracker).sample_count;
    /* Further on, a large block only repeats itself. */
    for (size_t size = PERF_BLOCK_HEADER_SIZE; size < whole.size; size += size < 1600 ? 1 : 97) {
        block_rig_feed_bytes(rig, bytes_head(whole, size));
        assert_in_range(tracker_round(rig->tracker).sample_count, 0, series - 1);
        assert_int_not_equal(block_rig_problems(rig).size, 0);
    }
    for (uint64_t seed = 0; seed < seeds; seed++) {
        uint8_t *copy = block_rig_copy(whole);

        block_rig_corrupt(copy, whole.size, seed);
        block_rig_feed_bytes(rig, (struct bytes){copy, whole.size});
        free(copy);

        struct round round = tracker_round(rig->tracker);
        assert_in_range(round.sample_count, 0, whole.size / 2);
        for (size_t i = 0; i < round.sample_count; i++)
            assert_int_not_equal(fpclassify(round.samples[i].value), FP_INFINITE);
    }
    block_rig_feed_bytes(rig, whole);
    assert_int_equal(tracker_round(rig->tracker).sample_count, series);
    block_rig_free(rig);
}

TEST(synthetic_blocks_survive_cuts_and_seeded_corruption)
{
    const struct fake_counter *counters =
        FAKE_COUNTERS({2, RAW_FRACTION, 4}, {2, RAW_BASE, 4}, {4, RATE_32, 4}, {784, RAW_32, 4},
                      {6, MULTI_TIMER, 8}, {6, MULTI_BASE, 8});
    const struct fake_instance *parents = FAKE_INSTANCES({"\xC4", {1, 2, 3, 4}}, {"a"}, {"a"});
    const struct fake_instance *children = FAKE_INSTANCES({"é", {5}, 20, 0}, {"0", {6}, 20, 2});
    struct fake_block block = fake_block_at(
        0, FAKE_OBJECTS(SINGLE(counters, 1, 2), {20, counters, parents, .code_page = 1251},
                        {50, counters}, {40, counters, children}));

    for (int order = 0; order < 2; order++) {
        struct buffer bytes = {.limit = 1 << 20};

        block.is_big_endian = order == 1;
        fake_block_add(&bytes, block);
        sweep(fake_bytes(&bytes), 3000);
        buffer_release(&bytes);
    }
}

TEST(real_blocks_survive_cuts_and_seeded_corruption)
{
    for (size_t i = 0; i < BLOCK_RIG_REAL_OBJECTS; i++) {
        struct buffer bytes = block_rig_read_real(0, i);

        sweep(fake_bytes(&bytes), 500);
        buffer_release(&bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_is_timed_by_its_own_clock),
        cmocka_unit_test(a_base_is_the_next_definition_wherever_its_value_lies),
        cmocka_unit_test(a_32_bit_counter_wraps),
        cmocka_unit_test(what_has_no_value_gives_no_series),
        cmocka_unit_test(a_path_may_use_either_language_or_indexes_and_output_is_english),
        cmocka_unit_test(only_what_is_wanted_is_decoded),
        cmocka_unit_test(rates_survive_new_names_and_moved_values),
        cmocka_unit_test(of_two_objects_with_one_name_the_first_counts),
        cmocka_unit_test(a_damaged_object_is_named_and_the_others_are_kept),
        cmocka_unit_test(real_blocks_give_the_expected_values),
        cmocka_unit_test(synthetic_blocks_survive_cuts_and_seeded_corruption),
        cmocka_unit_test(real_blocks_survive_cuts_and_seeded_corruption),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
