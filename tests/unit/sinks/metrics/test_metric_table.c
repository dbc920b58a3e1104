/* The table, with its catalog and its labels. */
#include "base/calendar.h"
#include "model/selection.h"
#include "sinks/metrics/metric_table.h"
#include "support/sink_rig.h"

#include <stdlib.h>

enum { LATE = 0, FAST = 1, SLOW = 2, MAX_SERIES = 4 };

struct rig {
    struct sink_rig sinks;
    struct metric_table *table;
    struct made_series made[MAX_SERIES];
    struct sample samples[MAX_SERIES];
    size_t count;
    int64_t time_ns;
    struct buffer text;
};

static void encode(void *context, struct buffer *encoded, const struct metric_family *family,
                   struct metric_labels labels)
{
    (void)context;
    buffer_add_string(encoded, family->name);
    for (size_t i = 0; i < labels.count; i++)
        buffer_add_format(encoded, ",%.*s:%.*s", TEXT_ARGS(labels.items[i].name),
                          TEXT_ARGS(labels.items[i].value));
}

static void use_table(struct rig *rig, enum metric_names names, bool has_host_label)
{
    metric_table_free(rig->table);
    rig->table = metric_table_new(
        &(struct metric_table_setup){names, has_host_label, encode, NULL, &rig->sinks.log, "out"});
}

static int set_up(void **state)
{
    struct rig *rig = *state = calloc(1, sizeof *rig);

    sink_rig_open(&rig->sinks);
    rig->text.limit = 4096;
    use_table(rig, METRIC_NAMES_DEFAULT, false);
    return 0;
}

static int tear_down(void **state)
{
    struct rig *rig = *state;

    metric_table_free(rig->table);
    buffer_release(&rig->text);
    sink_rig_close(&rig->sinks);
    free(rig);
    return 0;
}

static struct made_series *make(struct rig *rig, uint32_t slot, const char *path, uint32_t type)
{
    made_series_init(&rig->made[slot], path, slot)->interval = FAST;
    rig->made[slot].counter.type = type;
    return &rig->made[slot];
}

static struct sample *put(struct rig *rig, const struct made_series *made, uint64_t value)
{
    rig->samples[rig->count] = (struct sample){&made->series, .value = (double)value, {value}};
    return &rig->samples[rig->count++];
}

/* A second after the last. `~` marks a metric that is kept, and `!` one that has ended. */
static struct text play(struct rig *rig, uint32_t due)
{
    static const char *const marks[] = {[METRIC_FRESH] = "", "~", "!"};

    rig->time_ns += NS_PER_SECOND;
    metric_table_update(rig->table, &(struct round){rig->time_ns, rig->samples, rig->count, due});
    rig->count = 0;
    buffer_truncate(&rig->text, 0);
    for (const struct metric_family *family = metric_table_families(rig->table); family;
         family = family->next) {
        for (const struct metric *metric = family->first; metric; metric = metric->next)
            buffer_add_format(&rig->text, "%s%.*s=%.10g;", marks[metric->state],
                              TEXT_ARGS(metric->encoded), metric->value);
    }
    return buffer_text(&rig->text);
}

static int64_t start_s(const struct rig *rig)
{
    return metric_table_families(rig->table)->first->start_ns / NS_PER_SECOND;
}

TEST(a_series_is_kept_until_it_is_due_and_then_ends_once)
{
    struct rig *rig = *state;
    struct made_series *fast = make(rig, 0, "\\O\\Fast", COUNTER_VALUE);
    struct made_series *slow = make(rig, 1, "\\O\\Slow", COUNTER_VALUE);

    slow->series.interval = SLOW;
    put(rig, fast, 1);
    put(rig, slow, 2);
    assert_text(play(rig, FAST | SLOW), "tacho_o_fast=1;tacho_o_slow=2;");
    assert_text(play(rig, FAST), "!tacho_o_fast=1;~tacho_o_slow=2;");
    assert_text(play(rig, FAST), "~tacho_o_slow=2;");
    put(rig, fast, 3);
    assert_text(play(rig, FAST | SLOW), "tacho_o_fast=3;!tacho_o_slow=2;");
}

TEST(what_a_slow_source_gives_is_kept_until_its_next_answer)
{
    struct rig *rig = *state;
    struct made_series *stays = make(rig, 0, "\\O(a)\\C", COUNTER_DELTA);
    struct made_series *goes = make(rig, 1, "\\O(b)\\C", COUNTER_DELTA);

    put(rig, stays, 1);
    put(rig, goes, 2);
    play(rig, LATE);
    assert_text(play(rig, FAST), "~tacho_o_c_total,name:a=1;~tacho_o_c_total,name:b=2;");
    put(rig, stays, 3);
    assert_text(play(rig, LATE), "tacho_o_c_total,name:a=3;!tacho_o_c_total,name:b=2;");
    assert_int_equal(start_s(rig), 1);

    put(rig, stays, 4);
    assert_text(play(rig, FAST), "tacho_o_c_total,name:a=4;");
    assert_text(play(rig, FAST), "!tacho_o_c_total,name:a=4;");
}

TEST(a_slow_source_is_awaited_for_a_minute_from_when_it_is_due_or_until_a_reload)
{
    struct rig *rig = *state;
    struct made_series *made = make(rig, 0, "\\O\\C", COUNTER_VALUE);

    put(rig, made, 1);
    play(rig, LATE);
    rig->time_ns += 300 * NS_PER_SECOND;
    for (int second = 0; second < 60; second++)
        assert_text(play(rig, FAST), "~tacho_o_c=1;");
    assert_text(play(rig, FAST), "!tacho_o_c=1;");

    put(rig, made, 2);
    play(rig, LATE);
    assert_text(play(rig, ALL_INTERVALS), "!tacho_o_c=2;");
}

TEST(a_successor_in_a_late_answer_is_no_clash)
{
    struct rig *rig = *state;

    put(rig, make(rig, 0, "\\O(a)\\C", COUNTER_VALUE), 1);
    play(rig, LATE);
    put(rig, make(rig, 1, "\\O(a)\\C", COUNTER_VALUE), 2);
    assert_text(play(rig, LATE), "tacho_o_c,name:a=2;");
    assert_int_equal(metric_table_counts(rig->table).dropped, 0);
}

TEST(new_serials_and_slots_for_the_same_names_are_no_end)
{
    struct rig *rig = *state;

    put(rig, make(rig, 0, "\\O(a)\\Work", COUNTER_RATE), 1);
    put(rig, make(rig, 1, "\\O(b)\\Work", COUNTER_RATE), 2);
    play(rig, FAST);

    uint64_t changes = metric_table_counts(rig->table).changes;
    make(rig, 0, "\\O(b)\\Work", COUNTER_RATE)->series.serial = 10;
    make(rig, 1, "\\O(a)\\Work", COUNTER_RATE)->series.serial = 11;
    put(rig, &rig->made[0], 4);
    put(rig, &rig->made[1], 3);
    assert_text(play(rig, ALL_INTERVALS),
                "tacho_o_work_total,name:a=3;tacho_o_work_total,name:b=4;");
    assert_int_equal(metric_table_counts(rig->table).changes, changes);
    assert_int_equal(start_s(rig), 1);
}

TEST(a_reset_moves_the_start_and_a_lone_zero_is_not_believed)
{
    static const struct {
        uint64_t value;
        const char *shown;
        int64_t start_s;
    } steps[] = {
        {1100, "tacho_o_n_total=1100;", 1}, {0, "~tacho_o_n_total=1100;", 1},
        {1150, "tacho_o_n_total=1150;", 1}, {7, "tacho_o_n_total=7;", 3},
        {0, "~tacho_o_n_total=7;", 3},      {0, "tacho_o_n_total=0;", 4},
    };
    struct rig *rig = *state;
    struct made_series *made = make(rig, 0, "\\O\\N", COUNTER_RATE);

    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        put(rig, made, steps[i].value);
        assert_text(play(rig, FAST), steps[i].shown);
        assert_int_equal(start_s(rig), steps[i].start_s);
    }
}

TEST(a_start_time_does_not_follow_jitter_but_a_clock_that_was_set)
{
    struct rig *rig = *state;
    struct made_series *made = make(rig, 0, "\\O\\Up", COUNTER_ELAPSED);

    rig->time_ns = 999 * NS_PER_SECOND;
    put(rig, made, 0)->value = 99.999;
    assert_text(play(rig, FAST), "tacho_o_up_start_timestamp_seconds=900;");
    put(rig, made, 0)->value = 101.001;
    assert_text(play(rig, FAST), "tacho_o_up_start_timestamp_seconds=900;");
    rig->time_ns += 3600 * NS_PER_SECOND;
    put(rig, made, 102);
    assert_text(play(rig, FAST), "tacho_o_up_start_timestamp_seconds=4500;");
}

TEST(a_rate_needs_no_cooked_value_but_a_gauge_does)
{
    struct rig *rig = *state;
    struct sample *average = put(rig, make(rig, 0, "\\O\\Size", COUNTER_AVERAGE), 0);

    average->value = NAN;
    average->totals = (struct totals){UINT64_C(5000000000), 3};
    put(rig, make(rig, 1, "\\O\\Load", COUNTER_REAL), 0)->value = NAN;
    assert_text(play(rig, FAST), "tacho_o_size_sum_total=5000000000;tacho_o_size_count_total=3;");
}

TEST(a_total_needs_a_path_that_names_it)
{
    struct rig *rig = *state;
    struct made_series *made = make(rig, 0, "\\O(_Total)\\N", COUNTER_VALUE);

    made->instance.is_total = true;
    put(rig, made, 1);
    assert_text(play(rig, FAST), "");
    made->series.is_named = true;
    put(rig, made, 1);
    assert_text(play(rig, FAST), "tacho_o_n,name:_Total=1;");
}

TEST(labels_are_sorted_clean_and_never_twice)
{
    struct rig *rig = *state;
    struct made_series *made = make(rig, 0, "\\\\web01\\O(a)\\N", COUNTER_VALUE);

    use_table(rig, METRIC_NAMES_DEFAULT, true);
    made->instance.labels =
        TEXT_OF("zoneId\0001\0Name\0002\0__name__\0003\0host\0004\0002nd\0005\0%\0006\0");
    put(rig, made, 1);
    assert_text(play(rig, FAST), "tacho_o_n,host:web01,host_:4,label:6,label_2nd:5,name:a,name_:2,"
                                 "name__:3,zone_id:1=1;");
}

TEST(counters_that_clean_to_one_name_are_numbered_and_logged_once)
{
    struct rig *rig = *state;

    make(rig, 0, "\\A X\\C", COUNTER_RATE);
    make(rig, 1, "\\A\\X-C", COUNTER_RATE);
    make(rig, 2, "\\A\\X C", COUNTER_VALUE);
    make(rig, 3, "\\A\\X C Created", COUNTER_RATE);
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < MAX_SERIES; i++)
            put(rig, &rig->made[i], i);
        assert_text(play(rig, FAST), "tacho_a_x_c_total=0;tacho_a_x_c_2_total=1;tacho_a_x_c_3=2;"
                                     "tacho_a_x_c_created_2_total=3;");
    }
    assert_int_equal(sink_rig_count_logged(&rig->sinks, "\\A\\X-C is named tacho_a_x_c_2_total"),
                     1);
}

TEST(of_one_quantity_in_several_units_the_finest_is_served)
{
    struct rig *rig = *state;

    make(rig, 0, "\\O\\Free MBytes", COUNTER_VALUE)->counter.unit = UNIT_MEGABYTES;
    make(rig, 1, "\\O\\Free Bytes", COUNTER_VALUE)->counter.unit = UNIT_BYTES;
    for (int round = 0; round < 2; round++) {
        put(rig, &rig->made[0], 1);
        put(rig, &rig->made[1], 1048577);
        assert_text(play(rig, FAST), "tacho_o_free_bytes=1048577;");
    }
    put(rig, &rig->made[0], 1);
    assert_text(play(rig, FAST), "tacho_o_free_bytes=1048576;");
    assert_int_equal(rig->sinks.logged.size + metric_table_counts(rig->table).dropped, 0);
}

TEST(of_two_series_with_one_name_the_holder_stays_and_the_other_is_counted)
{
    struct rig *rig = *state;
    struct made_series *holder = make(rig, 0, "\\Process(svchost)\\Thread Count", COUNTER_VALUE);
    struct made_series *other = make(rig, 1, "\\Process(svchost#1)\\Thread Count", COUNTER_VALUE);

    use_table(rig, METRIC_NAMES_WINDOWS_EXPORTER, false);
    holder->instance.labels = other->instance.labels = TEXT_OF("pid\0000\0unit\0x\0");
    put(rig, holder, 1);
    put(rig, other, 2);
    play(rig, FAST);
    put(rig, other, 2);
    put(rig, holder, 1);
    assert_text(play(rig, FAST), "windows_process_threads,process:svchost,process_id:0=1;");
    assert_int_equal(metric_table_counts(rig->table).dropped, 2);
    assert_int_equal(sink_rig_count_logged(&rig->sinks, "(svchost#1)\\Thread Count is left out"),
                     1);
    put(rig, other, 2);
    assert_text(play(rig, FAST), "windows_process_threads,process:svchost,process_id:0=2;");
}

TEST(windows_exporter_counts_processors)
{
    struct rig *rig = *state;

    use_table(rig, METRIC_NAMES_WINDOWS_EXPORTER, false);
    put(rig, make(rig, 0, "\\Processor Information(0,0)\\% Idle Time", COUNTER_BUSY), 0);
    put(rig, make(rig, 1, "\\Processor Information(0,1)\\% Idle Time", COUNTER_BUSY), 0);
    play(rig, FAST);
    assert_contains(buffer_string(&rig->text), ";windows_cpu_logical_processor=2;");
    put(rig, &rig->made[1], 3000000);
    assert_text(play(rig, FAST), "!windows_cpu_time_total,core:0,0,mode:idle=0;"
                                 "windows_cpu_time_total,core:0,1,mode:idle=0.3;"
                                 "windows_cpu_logical_processor=1;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_RIG(a_series_is_kept_until_it_is_due_and_then_ends_once),
        TEST_WITH_RIG(what_a_slow_source_gives_is_kept_until_its_next_answer),
        TEST_WITH_RIG(a_slow_source_is_awaited_for_a_minute_from_when_it_is_due_or_until_a_reload),
        TEST_WITH_RIG(a_successor_in_a_late_answer_is_no_clash),
        TEST_WITH_RIG(new_serials_and_slots_for_the_same_names_are_no_end),
        TEST_WITH_RIG(a_reset_moves_the_start_and_a_lone_zero_is_not_believed),
        TEST_WITH_RIG(a_start_time_does_not_follow_jitter_but_a_clock_that_was_set),
        TEST_WITH_RIG(a_rate_needs_no_cooked_value_but_a_gauge_does),
        TEST_WITH_RIG(a_total_needs_a_path_that_names_it),
        TEST_WITH_RIG(labels_are_sorted_clean_and_never_twice),
        TEST_WITH_RIG(counters_that_clean_to_one_name_are_numbered_and_logged_once),
        TEST_WITH_RIG(of_one_quantity_in_several_units_the_finest_is_served),
        TEST_WITH_RIG(of_two_series_with_one_name_the_holder_stays_and_the_other_is_counted),
        TEST_WITH_RIG(windows_exporter_counts_processors),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
