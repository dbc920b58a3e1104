#include "support/unit.h"

#include "model/total.h"

enum { LEVEL, RATE, BUSY, FULL, ID };
static const struct counter_def counters[] = {
    [LEVEL] = {"Level", COUNTER_VALUE},
    [RATE] = {"Rate", COUNTER_RATE},
    [BUSY] = {"Busy", COUNTER_BUSY, .total = TOTAL_MEAN},
    [FULL] = {"Full", COUNTER_FRACTION},
    [ID] = {"Id", COUNTER_VALUE, .total = TOTAL_NONE},
};
static const struct schema schema = {"Thing", "", true, counters, COUNT_OF(counters)};

struct member {
    const char *name;
    uint64_t value;
    bool is_newborn;
    bool is_unread;
};

struct rig {
    struct total *total;
    struct frame *frame;
};

static int set_up(void **state)
{
    static struct rig rig;

    rig = (struct rig){total_new(&schema), frame_new(&schema)};
    *state = &rig;
    return 0;
}

static int tear_down(void **state)
{
    struct rig *rig = *state;

    total_free(rig->total);
    frame_free(rig->frame);
    return 0;
}

/* Every counter of a member has its value. Returns the cells of the total. */
static const struct cell *sum(struct rig *rig, uint64_t clock, const struct member *members)
{
    frame_reset(rig->frame, "h", 0);
    rig->frame->clock = clock;
    total_begin(rig->total);
    for (; members->name; members++) {
        size_t row = frame_add_row(rig->frame, (struct instance_key){text_from(members->name)});

        for (size_t i = 0; !members->is_unread && i < schema.counter_count; i++)
            frame_set_pair(rig->frame, row, i, members->value, i == FULL ? 100 : clock);
        total_take(rig->total, rig->frame, row, members->is_newborn);
    }
    total_end(rig->total, rig->frame, TEXT_OF("_Total"));
    return frame_cells(rig->frame, rig->frame->row_count - 1);
}

#define SUM(clock, ...) sum(*state, clock, (struct member[]){__VA_ARGS__, {NULL}})

TEST(counts_are_summed_and_times_averaged)
{
    const struct cell *cells = SUM(1000, {"a", 10}, {"b", 30});

    assert_int_equal(cells[LEVEL].value, 40);
    assert_int_equal(cells[RATE].value, 40);
    assert_int_equal(cells[RATE].second, 1000);
    assert_int_equal(cells[BUSY].value, 20);
    assert_int_equal(cells[BUSY].second, 1000);
    assert_int_equal(cells[FULL].value, 40);
    assert_int_equal(cells[FULL].second, 200);
    assert_false(cells[ID].is_present);
}

TEST(a_rate_does_not_dip_when_an_instance_leaves)
{
    SUM(1000, {"a", 500}, {"b", 30}, {"c", 0});
    const struct cell *cells = SUM(2000, {"b", 35}, {"c", 1});
    assert_int_equal(cells[RATE].value, 536);
    assert_int_equal(cells[LEVEL].value, 36);
    assert_int_equal(SUM(3000, {"c", 3}, {"b", 36})[RATE].value, 539);
}

TEST(a_rate_does_not_spike_when_an_instance_joins_or_is_reset)
{
    SUM(1000, {"a", 100});
    assert_int_equal(SUM(2000, {"a", 110}, {"old", 9000})[RATE].value, 110);
    assert_int_equal(SUM(3000, {"a", 2}, {"old", 9001})[RATE].value, 111);
    assert_int_equal(SUM(4000, {"a", 5}, {"old", 9001})[RATE].value, 114);
}

TEST(a_bad_read_of_one_instance_is_no_spike_in_the_total)
{
    SUM(1000, {"a", 1100});
    assert_int_equal(SUM(2000, {"a", 0})[RATE].value, 1100);
    assert_int_equal(SUM(3000, {"a", 1150})[RATE].value, 1100);
    assert_int_equal(SUM(4000, {"a", 1160})[RATE].value, 1110);
}

TEST(all_that_a_newborn_has_counted_is_news)
{
    SUM(1000, {"a", 100});
    assert_int_equal(SUM(2000, {"a", 100}, {"b", 7, true})[RATE].value, 107);
}

TEST(a_counter_that_was_not_read_is_absent_and_loses_nothing)
{
    SUM(1000, {"a", 100});
    assert_false(SUM(2000, {"a", .is_unread = true})[RATE].is_present);
    assert_int_equal(SUM(3000, {"a", 130})[RATE].value, 130);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_RIG(counts_are_summed_and_times_averaged),
        TEST_WITH_RIG(a_rate_does_not_dip_when_an_instance_leaves),
        TEST_WITH_RIG(a_rate_does_not_spike_when_an_instance_joins_or_is_reset),
        TEST_WITH_RIG(a_bad_read_of_one_instance_is_no_spike_in_the_total),
        TEST_WITH_RIG(all_that_a_newborn_has_counted_is_news),
        TEST_WITH_RIG(a_counter_that_was_not_read_is_absent_and_loses_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
