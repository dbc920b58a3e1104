#include "support/unit.h"

#include "model/frame.h"

#include <string.h>

static const struct counter_def counters[] = {{"A", COUNTER_VALUE}, {"B", COUNTER_RATE}};
static const struct schema many = {"Many", "", true, counters, 2};
static const struct schema single = {"Single", "", false, counters, 2};

static struct instance add(struct frame *frame, const char *name)
{
    return frame_instance(frame, frame_add_row(frame, (struct instance_key){text_from(name)}));
}

TEST(cells_are_absent_until_they_are_set_and_again_after_a_reset)
{
    struct frame *frame = frame_new(&single);

    frame->clock = 77;
    frame_set(frame, 0, 1, 5);
    assert_false(frame_cells(frame, 0)[0].is_present);
    assert_true(frame_cells(frame, 0)[1].is_present);
    assert_int_equal(frame_cells(frame, 0)[1].second, 77);
    frame_reset(frame, "h", 1);
    assert_int_equal(frame->row_count, 1);
    assert_false(frame_cells(frame, 0)[1].is_present);
    frame_free(frame);
}

TEST(names_that_repeat_are_numbered_and_never_clash)
{
    struct frame *frame = frame_new(&many);

    assert_text(add(frame, "java#2").name, "java#2");
    assert_text(add(frame, "java").name, "java");
    assert_text(add(frame, "Java").name, "Java#1");
    assert_text(add(frame, "java").name, "java#3");
    assert_text(add(frame, "java#1").name, "java#1#1");
    assert_int_equal(frame_instance(frame, 0).number, 0);
    assert_int_equal(frame_instance(frame, 3).number, 3);
    frame_free(frame);
}

TEST(an_instance_cannot_pose_as_the_total)
{
    struct frame *frame = frame_new(&many);

    assert_text(add(frame, "_total").name, "_total#1");
    assert_text(add(frame, "_Total").name, "_Total#2");
    frame_add_row(frame, (struct instance_key){TEXT_OF("_Total"), .is_total = true});
    assert_text(frame_instance(frame, 2).name, "_Total");
    frame_free(frame);
}

TEST(a_parent_and_labels_are_kept)
{
    struct frame *frame = frame_new(&many);
    size_t row = frame_add_row(frame, (struct instance_key){TEXT_OF("3"), TEXT_OF("sqlservr"), 9});
    struct text key;
    struct text value;

    frame_add_label(frame, row, "unit", TEXT_OF(""));
    frame_add_label(frame, row, "pid", TEXT_OF("42"));
    struct instance instance = frame_instance(frame, row);
    assert_text(instance.name, "sqlservr/3");
    assert_true(instance.has_parent);
    assert_int_equal(instance.identity, 9);
    assert_true(instance_next_label(&instance.labels, &key, &value));
    assert_text(key, "pid");
    assert_text(value, "42");
    assert_false(instance_next_label(&instance.labels, &key, &value));
    frame_free(frame);
}

TEST(any_bytes_become_valid_text_of_a_bounded_size)
{
    struct frame *frame = frame_new(&many);
    char huge[3 * FRAME_MAX_NAME] = "";

    frame_add_row(frame, (struct instance_key){TEXT_OF("a\xFF\0\n\xC3\xA4")});
    assert_text(frame_instance(frame, 0).name, "a\xEF\xBF\xBD\xEF\xBF\xBD\n\xC3\xA4");
    memset(huge, 'x', sizeof huge - 1);
    assert_int_equal(add(frame, huge).name.size, FRAME_MAX_NAME);
    frame_free(frame);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_are_absent_until_they_are_set_and_again_after_a_reset),
        cmocka_unit_test(names_that_repeat_are_numbered_and_never_clash),
        cmocka_unit_test(an_instance_cannot_pose_as_the_total),
        cmocka_unit_test(a_parent_and_labels_are_kept),
        cmocka_unit_test(any_bytes_become_valid_text_of_a_bounded_size),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
