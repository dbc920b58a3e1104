#include "formats/columns.h"
#include "support/unit.h"

enum { PID, START, BYTES };

static const struct counter_def counters[] = {
    {"ID Process", COUNTER_VALUE}, {"Elapsed Time", COUNTER_ELAPSED}, {"Bytes", COUNTER_VALUE}};
static const struct schema schema = {"Process", "", true, counters, COUNT_OF(counters)};

/* "a=1 b=-", where `-` is absent. */
static void add_column(struct columns *columns, size_t counter, const char *items)
{
    struct text value;
    struct text name;

    columns_begin(columns, counter);
    for (struct text rest = text_from(items); text_next_word(&rest, &value);) {
        struct cell cell = {0};

        text_next_part(&value, '=', &name);
        cell.is_present = text_to_u64(value, &cell.value);
        columns_add(columns, name, cell);
    }
}

static struct frame *join(const char *pids, const char *starts, const char *bytes)
{
    struct frame *frame = frame_new(&schema);
    struct columns columns = {0};
    struct perf_rows rows = {0};

    columns_reset(&columns, schema.counter_count);
    add_column(&columns, PID, pids);
    add_column(&columns, START, starts);
    add_column(&columns, BYTES, bytes);
    columns_fill(&columns, &rows, frame);
    perf_rows_release(&rows);
    columns_release(&columns);
    return frame;
}

TEST(namesakes_are_joined_by_their_order)
{
    struct frame *frame = join("java=1 sh=2 java=3", "java=9 sh=9 java=9", "sh=20 java=- java=30");

    assert_int_equal(frame->row_count, 3);
    assert_false(frame_cells(frame, 0)[BYTES].is_present);
    assert_int_equal(frame_cells(frame, 1)[BYTES].value, 20);
    assert_text(frame_instance(frame, 2).name, "java#1");
    assert_int_equal(frame_cells(frame, 2)[PID].value, 3);
    assert_int_equal(frame_cells(frame, 2)[BYTES].value, 30);
    frame_free(frame);
}

TEST(a_process_keeps_its_identity_when_a_namesake_goes)
{
    struct frame *before = join("java=1 java=3", "java=8 java=9", "");
    struct frame *after = join("java=- java=3", "java=- java=9", "");

    assert_int_equal(after->row_count, 1);
    assert_text(frame_instance(after, 0).name, "java");
    assert_int_equal(frame_instance(after, 0).identity, frame_instance(before, 1).identity);
    frame_free(before);
    frame_free(after);
}

TEST(a_slash_sets_off_the_parent)
{
    struct frame *frame = join("", "", "svchost/0=1 /root=2");

    assert_text(frame_instance(frame, 0).name, "svchost/0");
    assert_true(frame_instance(frame, 0).has_parent);
    assert_text(frame_instance(frame, 1).name, "/root");
    frame_free(frame);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(namesakes_are_joined_by_their_order),
        cmocka_unit_test(a_process_keeps_its_identity_when_a_namesake_goes),
        cmocka_unit_test(a_slash_sets_off_the_parent),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
