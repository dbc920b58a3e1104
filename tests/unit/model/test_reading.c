#include "model/reading.h"
#include "support/paths.h"

TEST(hosts_and_objects_past_their_limits_are_reported)
{
    static const struct counter_def counter = {"Counter", COUNTER_VALUE};
    struct schema schemas[READING_MAX_OBJECTS / READING_MAX_HOSTS];
    struct selection *selection = selection_new();
    struct reading *reading = reading_new("here");
    struct error name;
    struct error err;
    size_t position = 0;

    for (size_t i = 0; i < COUNT_OF(schemas); i++)
        schemas[i] = (struct schema){"Object", "", false, &counter, 1};
    reading_begin(reading, (struct question){selection, ALL_INTERVALS});
    for (unsigned host = 0; host < READING_MAX_HOSTS; host++) {
        error_format(&name, "host%u", host);
        assert_true(reading_set_host(reading, text_from(name.message), &err));
        for (size_t i = 0; i < COUNT_OF(schemas); i++)
            reading_wants_object(reading, &schemas[i]);
    }
    assert_null(reading_next_problem(reading, &position));
    assert_false(reading_set_host(reading, TEXT_OF("another"), &err));
    assert_string_equal(err.message, "more than the limit of 1024 hosts");

    assert_true(reading_set_host(reading, TEXT_OF("here"), &err));
    reading_wants_object(reading, &schemas[0]);
    assert_string_equal(reading_next_problem(reading, &position)->cause.message,
                        "more than the limit of 32768 objects");
    reading_free(reading);
    selection_release(selection);
}

TEST(a_range_of_counters_is_wanted_if_a_path_that_is_due_names_one_of_them)
{
    static const struct counter_def counters[] = {
        {"A", COUNTER_VALUE}, {"B", COUNTER_VALUE}, {"C", COUNTER_VALUE}, {"D", COUNTER_VALUE}};
    static const struct schema schema = {"Object", "", false, counters, COUNT_OF(counters)};
    struct selection *selection = paths_select("\\Object\\B|slow \\Object\\D");
    struct reading *reading = reading_new("here");

    reading_begin(reading, (struct question){
                               selection, selection_interval_of(selection, &selection->rules[0])});

    const struct frame *frame = reading_frame(reading, &schema);
    assert_true(reading_wants_any(reading, frame, 0, 1));
    assert_true(reading_wants_any(reading, frame, 1, 1));
    assert_true(reading_wants_any(reading, frame, 1, 3));
    assert_false(reading_wants_any(reading, frame, 0, 0));
    assert_false(reading_wants_any(reading, frame, 2, 3));

    reading_begin(reading, (struct question){selection, ALL_INTERVALS});
    assert_true(reading_wants_any(reading, reading_frame(reading, &schema), 2, 3));
    reading_free(reading);
    selection_release(selection);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hosts_and_objects_past_their_limits_are_reported),
        cmocka_unit_test(a_range_of_counters_is_wanted_if_a_path_that_is_due_names_one_of_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
