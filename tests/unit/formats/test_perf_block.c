#include "formats/perf_block.h"
#include "support/fake_block.h"
#include "support/unit.h"

enum { RAW_32 = 0x00010000, RAW_64 = 0x00010100, TEXT = 0x00000B00 };

/* Where things lie in three_objects. */
enum { FIRST = 104, OBJECT_SIZE = 224, SECOND = FIRST + OBJECT_SIZE };
enum { DEFINITION = SECOND + 64, INSTANCE = DEFINITION + 40, VALUES = INSTANCE + 32 };

static char shown[4096];

static struct buffer three_objects(void)
{
    const struct fake_counter *counters = FAKE_COUNTERS({6, RAW_32, 4});
    const struct fake_instance *instances = FAKE_INSTANCES({"a", {1}}, {"b", {2}}, {"c", {3}});
    struct buffer bytes = {.limit = 4096};

    fake_block_add(
        &bytes, fake_block_at(0, FAKE_OBJECTS({10, counters, instances}, {20, counters, instances},
                                              {30, counters, instances})));
    assert_int_equal(bytes.size, FIRST + 3 * OBJECT_SIZE);
    return bytes;
}

static void add_object(struct buffer *out, struct perf_object object)
{
    struct perf_instance instance;

    buffer_add_format(out, "%u", (unsigned)object.name_index);
    while (perf_object_next_instance(&object, &instance)) {
        struct perf_object definitions = object;
        struct perf_counter counter;

        while (perf_object_next_counter(&definitions, &counter))
            buffer_add_format(out, " %llx",
                              (unsigned long long)perf_instance_value(&instance, counter.value));
    }
}

/* Each object's index and values, or its damage. Releases the bytes. */
static struct text walk(struct buffer *bytes)
{
    struct buffer out = {shown, 0, sizeof shown - 1, sizeof shown - 1};
    struct perf_block block;
    struct perf_object object;
    struct error err;
    enum perf_step step;

    if (!perf_block_open(&block, fake_bytes(bytes), &err))
        buffer_add_string(&out, err.message);
    else
        while ((step = perf_block_next(&block, &object, &err)) != PERF_STEP_END) {
            if (step == PERF_STEP_OBJECT)
                add_object(&out, object);
            else
                buffer_add_format(&out, "%u: %s", (unsigned)object.name_index, err.message);
            buffer_add_byte(&out, ';');
        }
    buffer_release(bytes);
    return buffer_text(&out);
}

static struct text walk_fake(struct fake_block block)
{
    struct buffer bytes = {.limit = 1 << 20};

    fake_block_add(&bytes, block);
    return walk(&bytes);
}

static struct text walk_poked(size_t at, uint32_t value)
{
    struct buffer bytes = three_objects();

    fake_poke(&bytes, at, value);
    return walk(&bytes);
}

TEST(widths_come_from_the_definitions_in_either_byte_order)
{
    const struct fake_counter *counters =
        FAKE_COUNTERS({2, RAW_32, 4}, {4, RAW_32, 8}, {6, TEXT, 8}, {8, RAW_64, 2});
    struct fake_block block = fake_block_at(
        0, FAKE_OBJECTS({10, counters, FAKE_INSTANCES({"a", {0x1234, 0x123456789A, 7, 7}})}));

    assert_text(walk_fake(block), "10 1234 123456789a 0 0;");
    block.is_big_endian = true;
    assert_text(walk_fake(block), "10 1234 123456789a 0 0;");
}

TEST(no_instances_is_not_zero_instances_nor_metadata)
{
    static const struct {
        int32_t marker;
        bool has_instances, is_metadata;
        uint32_t count;
    } cases[] = {
        {-1, false, false, 1}, {0, true, false, 0}, {-2, true, true, 0}, {-3, false, true, 0}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct fake_instance *one = FAKE_INSTANCES({"", {5}});
        struct buffer bytes = {.limit = 4096};
        struct perf_block block;
        struct perf_object object;
        struct error err;

        fake_block_add(
            &bytes, fake_block_at(0, FAKE_OBJECTS({10, FAKE_COUNTERS({2, RAW_32, 4}),
                                                   cases[i].count ? one : NULL, cases[i].marker})));
        assert_true(perf_block_open(&block, fake_bytes(&bytes), &err));
        assert_int_equal(perf_block_next(&block, &object, &err), PERF_STEP_OBJECT);
        assert_int_equal(object.has_instances, cases[i].has_instances);
        assert_int_equal(object.is_metadata, cases[i].is_metadata);
        assert_int_equal(object.instance_count, cases[i].count);
        assert_text(walk(&bytes), cases[i].count ? "10 5;" : "10;");
    }
}

static int64_t time_of(struct fake_block fake)
{
    struct buffer bytes = {.limit = 4096};
    struct perf_block block;
    struct error err;

    fake_block_add(&bytes, fake);
    assert_true(perf_block_open(&block, fake_bytes(&bytes), &err));
    buffer_release(&bytes);
    return block.time_ns;
}

TEST(the_time_is_the_100ns_clock_unless_that_is_no_date)
{
    struct fake_block block = fake_block_at(0, NULL);

    block.date.hour -= 4;
    assert_int_equal(time_of(block), FAKE_TIME_NS);
    block.date.hour += 4;
    block.time_100ns = 123456789;
    assert_int_equal(time_of(block), FAKE_TIME_NS);
    block.time_100ns = FAKE_FILETIME * 5 / 4;
    assert_int_equal(time_of(block), FAKE_TIME_NS);
    block.date.month = 13;
    block.time_100ns = UINT64_MAX;
    assert_int_equal(time_of(block), 0);
}

TEST(a_bad_header_is_refused)
{
    struct buffer bytes = three_objects();

    buffer_truncate(&bytes, 87);
    assert_text(walk(&bytes), "its header is cut short");
    assert_text(walk_poked(0, 0), "it does not start with the signature PERF");
    assert_text(walk_poked(24, 8), "its header claims 8 of its 776 bytes");
    assert_text(walk_poked(20, 50), "its header claims 104 of its 50 bytes");
}

TEST(a_damaged_object_is_named_and_its_neighbours_are_kept)
{
    static const struct {
        size_t at;
        uint32_t value;
        const char *cause;
    } cases[] = {
        {SECOND, 0, "the sizes in its header contradict each other"},
        {SECOND, UINT32_MAX, "it runs past the end of the block"},
        {SECOND, OBJECT_SIZE - 8, "instance 3 of 3 does not fit"},
        {SECOND + 4, 5000, "the sizes in its header contradict each other"},
        {SECOND + 8, 0, "the sizes in its header contradict each other"},
        {SECOND + 32, UINT32_MAX, "counter definition 2 of 4294967295 does not fit"},
        {SECOND + 40, INT32_MAX, "instance 4 of 2147483647 does not fit"},
        {SECOND + 40, (uint32_t)-4, "it claims -4 instances"},
        {DEFINITION, 0, "counter definition 1 of 1 does not fit"},
        {DEFINITION + 32, UINT32_MAX, "a counter lies outside the values of instance 1"},
        {DEFINITION + 36, UINT32_MAX - 1, "a counter lies outside the values of instance 1"},
        {INSTANCE, 0, "instance 1 of 3 does not fit"},
        {INSTANCE + 16, 31, "instance 1 of 3 does not fit"},
        {INSTANCE + 20, UINT32_MAX, "instance 1 of 3 does not fit"},
        {VALUES, 0, "instance 1 of 3 does not fit"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error expected;

        error_format(&expected, "10 1 2 3;20: %s;30 1 2 3;", cases[i].cause);
        assert_text(walk_poked(cases[i].at, cases[i].value), expected.message);
    }
}

TEST(too_large_a_size_or_too_small_a_count_hides_no_object)
{
    assert_text(walk_poked(FIRST, 2 * OBJECT_SIZE + 16), "10 1 2 3;20 1 2 3;30 1 2 3;");
    assert_text(walk_poked(28, 1), "10 1 2 3;20 1 2 3;30 1 2 3;");
}

TEST(a_cut_block_gives_its_whole_objects)
{
    struct buffer bytes = three_objects();

    buffer_truncate(&bytes, SECOND + 100);
    assert_text(walk(&bytes), "10 1 2 3;20: it runs past the end of the block;"
                              "0: it ends after 2 of its 3 objects;");
    assert_text(walk_poked(28, UINT32_MAX), "10 1 2 3;20 1 2 3;30 1 2 3;"
                                            "0: it ends after 3 of its 4294967295 objects;");
}

TEST(counters_that_share_their_bytes_cannot_make_a_vast_table)
{
    struct fake_counter counters[FAKE_MAX_COUNTERS + 1] = {0};
    static struct fake_instance instances[201];

    for (uint32_t i = 0; i < FAKE_MAX_COUNTERS; i++)
        counters[i] = (struct fake_counter){2 * i + 2, RAW_32, 4, 4};
    for (size_t i = 0; i + 1 < COUNT_OF(instances); i++)
        instances[i].name = "";
    assert_text(walk_fake(fake_block_at(0, FAKE_OBJECTS({10, counters, instances}))),
                "10: it claims more values than its 7744 bytes can hold;");
}

/* Every header's definitions step over all the later headers, and fail only at the end. */
TEST(objects_nested_in_a_damaged_one_are_not_walked_again)
{
    enum { NESTS = 1000, STRIDE = 64 + 40 + 40 };
    struct buffer bytes = {.limit = 1 << 20};
    const uint32_t end = FIRST + NESTS * STRIDE;

    fake_block_add(&bytes, fake_block_at(0, NULL));
    while (bytes.size < end)
        buffer_add_byte(&bytes, 0);
    fake_poke(&bytes, 20, end);
    fake_poke(&bytes, 28, NESTS);
    for (uint32_t at = FIRST; at < end; at += STRIDE) {
        fake_poke(&bytes, at, end - at);
        fake_poke(&bytes, at + 4, end - at);
        fake_poke(&bytes, at + 8, 64);
        fake_poke(&bytes, at + 32, (end - at - 64) / 40);
        fake_poke(&bytes, at + 64, 40);
        fake_poke(&bytes, at + 104, 40 + 64);
    }
    assert_text(walk(&bytes), "0: counter definition 2000 of 3598 does not fit;"
                              "0: it ends after 1 of its 1000 objects;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(widths_come_from_the_definitions_in_either_byte_order),
        cmocka_unit_test(no_instances_is_not_zero_instances_nor_metadata),
        cmocka_unit_test(the_time_is_the_100ns_clock_unless_that_is_no_date),
        cmocka_unit_test(a_bad_header_is_refused),
        cmocka_unit_test(a_damaged_object_is_named_and_its_neighbours_are_kept),
        cmocka_unit_test(too_large_a_size_or_too_small_a_count_hides_no_object),
        cmocka_unit_test(a_cut_block_gives_its_whole_objects),
        cmocka_unit_test(counters_that_share_their_bytes_cannot_make_a_vast_table),
        cmocka_unit_test(objects_nested_in_a_damaged_one_are_not_walked_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
