/* Selection, readings and the tracker together: from a source's rows to a round. */
#include "support/paths.h"

#include "base/number.h"
#include "model/tracker.h"

enum { SIZE, WORK };
enum { FAST = 1, SLOW = 2 };
static const struct counter_def counters[] = {{"Size", COUNTER_VALUE}, {"Work", COUNTER_DELTA}};
static const struct schema process = {"Process", "", true, counters, 2};
static const struct schema memory = {"Memory", "", false, counters, 2};

struct line {
    const char *path;
    uint64_t interval_ms;
};

struct member {
    const char *name;
    uint64_t identity;
    uint64_t value;
};

struct rig {
    struct selection *selection;
    struct tracker *tracker;
    struct reading *reading;
    struct buffer text;
};

static int set_up(void **state)
{
    static struct rig rig;

    rig = (struct rig){.reading = reading_new("web01"), .text = {.limit = 4096}};
    *state = &rig;
    return 0;
}

static int tear_down(void **state)
{
    struct rig *rig = *state;

    tracker_free(rig->tracker);
    reading_free(rig->reading);
    selection_release(rig->selection);
    buffer_release(&rig->text);
    return 0;
}

static void select_lines(struct rig *rig, const struct line *lines)
{
    selection_release(rig->selection);
    rig->selection = selection_new();
    for (; lines->path; lines++)
        paths_add(rig->selection, lines->path, lines->interval_ms);
    if (rig->tracker)
        tracker_select(rig->tracker, rig->selection);
    else
        rig->tracker = tracker_new(rig->selection);
}

/* Gives the round as "name.counter=value …", with ? for a gap. */
static struct text finish_round(struct rig *rig)
{
    tracker_begin(rig->tracker, 0);
    tracker_feed(rig->tracker, rig->reading);

    struct round round = tracker_round(rig->tracker);
    buffer_truncate(&rig->text, 0);
    for (size_t i = 0; i < round.sample_count; i++) {
        struct path path = series_path(round.samples[i].series);

        buffer_add_format(&rig->text, "%s%.*s.%.*s=", i > 0 ? " " : "", TEXT_ARGS(path.instance),
                          TEXT_ARGS(path.counter));
        if (sample_has_value(&round.samples[i]))
            number_add(&rig->text, round.samples[i].value);
        else
            buffer_add_byte(&rig->text, '?');
    }
    return buffer_text(&rig->text);
}

static struct text read_members(struct rig *rig, uint32_t due, const struct member *members)
{
    reading_begin(rig->reading, (struct question){rig->selection, due});

    struct frame *frame = reading_frame(rig->reading, &process);
    for (; frame && members->name; members++) {
        size_t row = frame_add_row(
            frame, (struct instance_key){text_from(members->name), .identity = members->identity});

        frame_set(frame, row, SIZE, members->value);
        frame_set(frame, row, WORK, members->value);
    }
    return finish_round(rig);
}

static const struct series *first_series(const struct rig *rig)
{
    return tracker_round(rig->tracker).samples[0].series;
}

#define SELECT(...) select_lines(*state, (struct line[]){__VA_ARGS__, {NULL}})
#define READ(due, ...) read_members(*state, due, (struct member[]){__VA_ARGS__, {NULL}})

TEST(differences_go_by_identity_when_a_name_moves)
{
    SELECT({"\\Process(*)\\Work", 1000});
    assert_text(READ(FAST, {"w3wp", 1, 10}, {"w3wp", 2, 9000}), "w3wp.Work=? w3wp#1.Work=?");
    assert_text(READ(FAST, {"w3wp", 2, 9005}), "w3wp.Work=5");
}

TEST(a_replaced_instance_gives_a_gap)
{
    SELECT({"\\Process(*)\\*", 1000});
    READ(FAST, {"a", 1, 10});
    assert_text(READ(FAST, {"a", 2, 5000}), "a.Size=5000 a.Work=?");
    assert_text(READ(FAST, {"a", 2, 5001}), "a.Size=5001 a.Work=1");
}

TEST(a_series_knows_whether_a_path_names_its_instance)
{
    SELECT({"\\Process(a*)\\Size", 1000}, {"\\Process(AB)\\Size", 1000},
           {"\\Process(ac)\\Work", 1000});
    READ(FAST, {"ab", 1, 1});
    assert_true(first_series(*state)->is_named);
    READ(FAST, {"ac", 2, 1});
    assert_false(first_series(*state)->is_named);
}

TEST(a_wildcard_takes_in_later_instances)
{
    SELECT({"\\process(NG*)\\size", 1000});
    assert_text(READ(FAST, {"sshd", 1, 1}), "");
    assert_text(READ(FAST, {"sshd", 1, 1}, {"nginx", 2, 2}), "nginx.Size=2");
}

TEST(a_series_that_two_paths_select_comes_once_at_the_shorter_interval)
{
    SELECT({"\\Process(*)\\Work", 5000}, {"\\Process(a)\\Work", 1000}, {"\\Process(a*)\\W*", 1000});
    assert_text(READ(FAST | SLOW, {"a", 1, 0}, {"b", 2, 0}), "a.Work=? b.Work=?");
    assert_text(READ(FAST, {"a", 1, 1}, {"b", 2, 1}), "a.Work=1");
    assert_text(READ(FAST, {"a", 1, 2}), "a.Work=1");
    assert_text(READ(FAST | SLOW, {"a", 1, 3}, {"b", 2, 3}), "a.Work=1 b.Work=3");
}

TEST(an_exclusion_wins_wherever_it_stands)
{
    SELECT({"\\Process(b)\\Size", 0}, {"\\Process(*)\\*", 1000}, {"\\*\\Work", 0},
           {"\\Process(b)\\*", 1000});
    assert_text(READ(FAST, {"a", 1, 1}, {"b", 2, 2}), "a.Size=1");
}

TEST(a_host_selects_only_its_own)
{
    SELECT({"\\\\WEB*\\Process(a)\\Size", 1000}, {"\\\\sql1\\Process(b)\\Size", 1000});
    assert_text(READ(FAST, {"a", 1, 1}, {"b", 2, 2}), "a.Size=1");
}

TEST(a_source_is_told_just_what_is_due)
{
    struct rig *rig = *state;

    SELECT({"\\Process(a)\\Size", 1000}, {"\\Process(*)\\Work", 5000}, {"\\Memory\\Size", 5000},
           {"\\Memory(x)\\Work", 1000});
    reading_begin(rig->reading, (struct question){rig->selection, FAST});
    assert_null(reading_frame(rig->reading, &memory));

    struct frame *frame = reading_frame(rig->reading, &process);
    assert_true(reading_wants(rig->reading, frame, SIZE));
    assert_false(reading_wants(rig->reading, frame, WORK));
    assert_true(reading_wants_of(rig->reading, frame, TEXT_OF("a"))[SIZE]);
    assert_false(reading_wants_of(rig->reading, frame, TEXT_OF("b"))[SIZE]);
}

static bool selects_others(struct rig *rig, const char *name)
{
    return reading_selects_others(rig->reading, reading_frame(rig->reading, &process),
                                  text_from(name));
}

TEST(a_source_can_tell_that_only_one_instance_is_ever_wanted)
{
    SELECT({"\\Process(A)\\*", 1000}, {"\\Process(b*)\\*", 0});
    READ(FAST, {"a", 1, 1});
    assert_false(selects_others(*state, "a"));
    assert_true(selects_others(*state, "b"));

    SELECT({"\\Process(a)\\*", 1000}, {"\\Process(a*)\\Size", 60000});
    READ(FAST, {"a", 1, 1});
    assert_true(selects_others(*state, "a"));

    SELECT({"\\Process\\Size", 1000});
    READ(FAST, {"a", 1, 1});
    assert_true(selects_others(*state, "a"));
}

TEST(a_new_selection_keeps_rates_going)
{
    SELECT({"\\Process(*)\\Work", 1000});
    READ(FAST, {"a", 1, 10}, {"b", 2, 10});
    SELECT({"\\Process(a)\\*", 2000});
    assert_text(READ(FAST, {"a", 1, 17}, {"b", 2, 17}), "a.Size=17 a.Work=7");
}

TEST(a_serial_changes_with_the_name_and_a_slot_is_used_again)
{
    struct rig *rig = *state;

    SELECT({"\\Process(*)\\Size", 1000});
    READ(FAST, {"a", 1, 1});
    uint64_t serial = first_series(rig)->serial;
    READ(FAST, {"a", 1, 1});
    assert_int_equal(first_series(rig)->serial, serial);
    READ(FAST, {"b", 1, 1});
    assert_int_not_equal(first_series(rig)->serial, serial);
    for (uint64_t identity = 2; identity < 100; identity++)
        READ(FAST, {"c", identity, 1});
    assert_in_range(first_series(rig)->slot, 0, 1);
    assert_int_equal(tracker_counts(rig->tracker).series, 1);
}

TEST(an_object_that_is_gone_ends_its_series)
{
    struct rig *rig = *state;

    SELECT({"\\Process(*)\\Work", 1000});
    READ(FAST, {"a", 1, 1});
    assert_int_equal(tracker_visit(rig->tracker, rig->selection->rules[0].path, NULL, NULL), 1);
    reading_begin(rig->reading, (struct question){rig->selection, FAST});
    assert_text(finish_round(rig), "");
    assert_int_equal(tracker_visit(rig->tracker, rig->selection->rules[0].path, NULL, NULL), 0);
    assert_text(READ(FAST, {"a", 1, 900}), "a.Work=?");
}

static void count_instance(void *context, const struct instance *instance)
{
    *(size_t *)context += instance != NULL;
}

TEST(instances_that_come_and_go_between_their_rounds_are_not_kept)
{
    struct rig *rig = *state;
    size_t count = 0;

    SELECT({"\\Process(a)\\Size", 100}, {"\\Process(*)\\*", 3600000});
    for (uint64_t identity = 2; identity < 100; identity++)
        READ(FAST, {"a", 1, 1}, {"brief", identity, 1});
    tracker_visit_instances(rig->tracker, &process, count_instance, &count);
    assert_int_equal(count, 2);
}

TEST(a_name_that_is_spelt_out_is_found_as_instances_change)
{
    struct rig *rig = *state;

    SELECT({"\\Process(B)\\Size", 1000}, {"\\Process(a#0)\\Work", 1000},
           {"\\Process(b)\\Work", 1000});
    struct path path = rig->selection->rules[0].path;
    assert_text(READ(FAST, {"a", 1, 1}), "a.Work=?");
    assert_int_equal(tracker_visit(rig->tracker, path, NULL, NULL), 0);
    assert_text(READ(FAST, {"a", 1, 1}, {"b", 2, 2}), "a.Work=0 b.Size=2 b.Work=?");
    assert_int_equal(tracker_visit(rig->tracker, path, NULL, NULL), 1);
    READ(FAST, {"b", 2, 2});
    assert_int_equal(tracker_visit(rig->tracker, path, NULL, NULL), 1);
    READ(FAST, {"c", 2, 2});
    assert_int_equal(tracker_visit(rig->tracker, path, NULL, NULL), 0);
}

TEST(a_jump_of_the_clock_is_a_gap_at_every_interval)
{
    struct rig *rig = *state;

    SELECT({"\\Process(*)\\Work", 5000}, {"\\Memory\\Size", 1000});
    READ(FAST | SLOW, {"a", 1, 1});
    reading_begin(rig->reading, (struct question){rig->selection, FAST});
    reading_note_jump(rig->reading);
    finish_round(rig);
    assert_text(READ(FAST | SLOW, {"a", 1, 900}), "a.Work=?");
    assert_text(READ(FAST | SLOW, {"a", 1, 901}), "a.Work=1");
}

TEST(a_second_instance_with_one_identity_is_dropped_and_counted)
{
    struct rig *rig = *state;

    SELECT({"\\Process(*)\\Size", 1000});
    assert_text(READ(FAST, {"a", 1, 1}, {"b", 1, 2}), "a.Size=1");
    assert_int_equal(tracker_counts(rig->tracker).repeats, 1);
    assert_int_equal(tracker_counts(rig->tracker).dropped, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_RIG(differences_go_by_identity_when_a_name_moves),
        TEST_WITH_RIG(a_replaced_instance_gives_a_gap),
        TEST_WITH_RIG(a_series_knows_whether_a_path_names_its_instance),
        TEST_WITH_RIG(a_wildcard_takes_in_later_instances),
        TEST_WITH_RIG(a_series_that_two_paths_select_comes_once_at_the_shorter_interval),
        TEST_WITH_RIG(an_exclusion_wins_wherever_it_stands),
        TEST_WITH_RIG(a_host_selects_only_its_own),
        TEST_WITH_RIG(a_source_is_told_just_what_is_due),
        TEST_WITH_RIG(a_source_can_tell_that_only_one_instance_is_ever_wanted),
        TEST_WITH_RIG(a_new_selection_keeps_rates_going),
        TEST_WITH_RIG(a_serial_changes_with_the_name_and_a_slot_is_used_again),
        TEST_WITH_RIG(an_object_that_is_gone_ends_its_series),
        TEST_WITH_RIG(instances_that_come_and_go_between_their_rounds_are_not_kept),
        TEST_WITH_RIG(a_name_that_is_spelt_out_is_found_as_instances_change),
        TEST_WITH_RIG(a_jump_of_the_clock_is_a_gap_at_every_interval),
        TEST_WITH_RIG(a_second_instance_with_one_identity_is_dropped_and_counted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
