#include "sources/apps/shown.h"
#include "support/unit.h"

static struct cell first_cell(enum tacho_kind kind, uint64_t first, uint64_t second,
                              uint64_t now_us, struct shown_memory *memory)
{
    struct cell cells[KIND_MAX_SHOWN];

    shown_cells(kind, (uint64_t[]){first, second}, now_us * 1000, memory, cells);
    return cells[0];
}

static uint64_t observed(uint64_t sum, uint64_t count)
{
    return (sum << SEGMENT_COUNT_BITS) + count;
}

static uint64_t ended(uint64_t at_us)
{
    return (at_us << SEGMENT_WORK_BITS) - 1;
}

TEST(a_count_that_is_ahead_or_behind_is_matched_to_its_sum)
{
    for (uint64_t seen = 100000 - 2000; seen <= 100000 + 2000; seen += 250) {
        struct cell cell =
            first_cell(TACHO_AVERAGE, observed(700000, 100000), seen, 0, &(struct shown_memory){0});

        assert_int_equal(cell.value, 700000);
        assert_int_equal(cell.second, 100000);
    }
}

TEST(a_sum_is_carried_past_its_bits)
{
    const uint64_t step = UINT64_C(1) << 50;
    struct shown_memory memory = {0};

    for (uint64_t i = 3; i < 20; i++)
        assert_int_equal(first_cell(TACHO_DURATION, observed(i * step, i), i, 0, &memory).value,
                         i * step);
}

TEST(busy_time_is_right_after_years_of_uptime)
{
    const uint64_t now = UINT64_C(20) * 365 * 86400 * 1000000;
    uint64_t word = ended(now - 70) - ended(now - 100) - ended(now - 5);

    assert_int_equal(first_cell(TACHO_BUSY, word, 0, now, &(struct shown_memory){0}).value, 350);
}

TEST(busy_time_waits_when_an_end_is_seen_late)
{
    struct shown_memory memory = {0};

    assert_int_equal(first_cell(TACHO_BUSY, 0 - ended(100), 0, 200, &memory).value, 1000);
    assert_int_equal(first_cell(TACHO_BUSY, ended(199) - ended(100), 0, 300, &memory).value, 1000);
}

TEST(an_end_seen_without_its_beginning_is_no_spike)
{
    assert_int_equal(first_cell(TACHO_BUSY, ended(199), 0, 200, &(struct shown_memory){0}).value,
                     0);
    assert_int_equal(first_cell(TACHO_LEVEL, 4, 5, 0, NULL).value, 0);
}

static bool is_sound(enum tacho_kind kind, uint64_t first, uint64_t second, uint64_t now_us,
                     struct shown_memory *memory)
{
    struct cell cells[KIND_MAX_SHOWN];

    return shown_cells(kind, (uint64_t[]){first, second}, now_us * 1000, memory, cells);
}

TEST(a_step_past_the_limit_is_refused_and_the_next_counts)
{
    const uint64_t limit = UINT64_C(1) << 51;
    struct shown_memory memory = {0};

    assert_true(is_sound(TACHO_AVERAGE, observed(1, 1), 1, 0, &memory));
    assert_true(is_sound(TACHO_AVERAGE, observed(limit, 2), 2, 0, &memory));
    assert_false(is_sound(TACHO_AVERAGE, observed(2 * limit, 3), 3, 0, &memory));

    struct cell cell = first_cell(TACHO_AVERAGE, observed(2 * limit + 7, 4), 4, 0, &memory);
    assert_int_equal(cell.value, limit + 7);
    assert_int_equal(cell.second, 3);
}

TEST(too_many_jobs_are_refused_and_make_no_spike_afterwards)
{
    const uint64_t limit = 524287;
    struct shown_memory memory = {0};
    uint64_t word = 0 - limit * ended(100);

    assert_int_equal(first_cell(TACHO_BUSY, word, 0, 101, &memory).value, 10 * limit);
    assert_false(is_sound(TACHO_BUSY, word - ended(101), 0, 102, &memory));
    word += ended(103) - ended(101);
    assert_false(is_sound(TACHO_BUSY, word, 0, 103, &memory));
    assert_int_equal(first_cell(TACHO_BUSY, word, 0, 104, &memory).value, 20 * limit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_count_that_is_ahead_or_behind_is_matched_to_its_sum),
        cmocka_unit_test(a_sum_is_carried_past_its_bits),
        cmocka_unit_test(busy_time_is_right_after_years_of_uptime),
        cmocka_unit_test(busy_time_waits_when_an_end_is_seen_late),
        cmocka_unit_test(an_end_seen_without_its_beginning_is_no_spike),
        cmocka_unit_test(a_step_past_the_limit_is_refused_and_the_next_counts),
        cmocka_unit_test(too_many_jobs_are_refused_and_make_no_spike_afterwards),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
