#include "base/calendar.h"
#include "support/trial.h"
#include "support/unit.h"

#include <stdio.h>

enum { MANY = 5000 };

static void start(struct trial *trial, const char *text)
{
    trial_open(trial, text, (struct query_options){0}, (struct query_limits){0});
}

/* One sample a minute, from 1970 on. */
static void feed_series(struct trial *trial, const char *name, struct text labels,
                        const double *values, size_t count)
{
    static int64_t times[MANY];
    struct column columns[METRICS_COLUMNS] = {
        [METRICS_TIMESTAMP] = column_integers(VALUE_DATETIME, times),
        [METRICS_NAME] = column_constant(value_string(text_from(name))),
        [METRICS_VALUE] = column_reals(values),
        [METRICS_VALUE_SUM] = column_reals(values),
        [METRICS_VALUE_COUNT] = column_constant(value_long(1)),
        [METRICS_ROLE_INSTANCE] = column_constant(value_string(TEXT_OF("SERVER_NAME"))),
        [METRICS_DIMENSIONS] = column_constant((struct value){VALUE_LABELS, .text = labels}),
    };

    for (size_t i = 0; i < count; i++)
        times[i] = (int64_t)i * 60 * NS_PER_SECOND;
    query_run_feed(trial->run, &(struct row_batch){columns, count});
}

static void check(const char *text, const char *expected)
{
    struct trial trial;

    start(&trial, text);
    feed_series(&trial, "Gen 0 Heap Size", TEXT_OF(""), (double[]){1, 2, 4, 8, 10, 20}, 6);
    feed_series(&trial, "Allocated Memory", TEXT_OF("Type\0Byte[]\0"), (double[]){3, 4}, 2);
    feed_series(&trial, "Allocated Memory", TEXT_OF("a\0b\0Type\0String\0"), (double[]){9}, 1);
    feed_series(&trial, "User % Used", TEXT_OF(""), (double[]){10, 30}, 2);
    trial_end(&trial, expected);
}

static void feed_many(struct trial *trial)
{
    static double values[MANY];

    for (size_t i = 0; i < MANY; i++)
        values[i] = (double)i;
    feed_series(trial, "a", TEXT_OF(""), values, MANY);
}

static void check_many(const char *text, const char *expected)
{
    struct trial trial;

    start(&trial, text);
    feed_many(&trial);
    trial_end(&trial, expected);
}

static void check_shared(const char *name, const char *expected)
{
    struct buffer text = unit_read(unit_shared_file(name));

    check(buffer_string(&text), expected);
    buffer_release(&text);
}

/* From 10.0.0.0 and up. */
static void transfer(struct trial *trial, int64_t time_ms, unsigned peer, uint64_t size,
                     uint64_t count)
{
    const struct transfer transfer = {
        time_ms * NS_PER_MS,
        size,
        count,
        {[10] = 0xFF, 0xFF, 10, 0, (uint8_t)(peer >> 8), (uint8_t)peer},
        .pid = peer};

    trial->handler.on_transfer(trial->handler.context, &transfer);
}

static const char *progress(struct trial *trial, int64_t time_ms)
{
    trial->handler.on_progress(trial->handler.context, time_ms * NS_PER_MS);
    return trial_take(trial);
}

TEST(the_shared_queries_run_as_written)
{
    check_shared("queries/allocations-by-type.kql", "String,9.0;Byte[],7.0");
    check_shared("queries/cpu-by-mode.kql", "User % Used,0s,20.0");
    check_shared("queries/heap-size.kql", "0s,Gen 0 Heap Size,5.0;300s,Gen 0 Heap Size,20.0");
    check_shared("queries/heap-size-changes.kql",
                 "Gen 0 Heap Size,SERVER_NAME,0s,1.8;Gen 0 Heap Size,SERVER_NAME,300s,10.0");
}

TEST(aggregates_leave_out_nulls)
{
    check("customMetrics | take 4 | extend v = iff(value == 2, real(null), value) | summarize "
          "count(), countif(v > 1), sum(v), min(v), max(v), dcount(v), avgif(v, v > 1)",
          "4,2,13.0,1.0,8.0,3,6.0");
    check("customMetrics | where value in (2, 3, 4) | distinct value | summarize stdev(value), "
          "variance(value)",
          "1.0,1.0");
    check("customMetrics | take 4 | summarize percentiles(value, 0, 50, 51, 100), avg(timestamp), "
          "sum(1s)",
          "1.0,2.0,4.0,8.0,90s,00:00:04");
    check("customMetrics | summarize min(name), max(name), dcount(name)",
          "Allocated Memory,User % Used,3");
}

TEST(no_rows_give_one_row_unless_there_are_keys)
{
    check("customMetrics | where false | summarize count(), sum(value), sum(1s), avg(value), "
          "min(value), max(name), stdev(value), percentile(value, 5), dcount(name)",
          "0,0.0,00:00:00,NaN,null,,0.0,null,0");
    check("customMetrics | where false | summarize count() by name", "");
    check("customMetrics | take 0 | count", "0");
}

TEST(order_is_descending_with_nulls_as_the_smallest)
{
    check("customMetrics | take 3 | project v = iff(value == 2, real(null), value) | order by v",
          "4.0;1.0;null");
    check("customMetrics | take 3 | project v = iff(value == 2, real(null), value) | sort by v asc",
          "null;1.0;4.0");
    check("customMetrics | take 4 | project v = case(value == 2, real(null), value == 8, "
          "real(nan), value) | sort by v asc nulls last",
          "1.0;4.0;NaN;null");
    check("customMetrics | top 2 by value | project value", "30.0;20.0");
    check("customMetrics | top 0 by value", "");
}

TEST(next_and_prev_see_the_rows_that_reach_them)
{
    check("customMetrics | take 4 | order by value asc | where value != 2 | project next(value), "
          "prev(value, 1, 0), next(name, 2)",
          "4.0,0.0,Gen 0 Heap Size;8.0,1.0,;null,4.0,");
}

TEST(labels_are_indexed_by_name)
{
    check("customMetrics | where name has \"allocated\" | distinct customDimensions.Type, "
          "tostring(customDimensions[\"a\"])",
          "Byte[],;String,b");
    check("customMetrics | where customDimensions[strcat(\"Ty\", \"pe\")] != \"\" | summarize "
          "count() by customDimensions",
          "{\"Type\":\"Byte[]\"},2;{\"a\":\"b\",\"Type\":\"String\"},1");
}

TEST(operators_work_across_batches)
{
    check_many("customMetrics | serialize a = next(value, 1500) - value, b = value - prev(value, "
               "3) | summarize countif(a == 1500), countif(isnull(a)), countif(b == 3)",
               "3500,1500,4997");
    check_many("customMetrics | order by value | summarize countif(true), min(value) | extend 1",
               "5000,0.0,1");
    check_many("customMetrics | order by value % 7 asc, value | take 2 | project value",
               "4998.0;4991.0");
    check_many("customMetrics | summarize percentile(value, 99.9), dcount(value)", "4994.0,5000");
    check_many("customMetrics | summarize n = count() by value | summarize sum(n), count()",
               "5000,5000");
}

TEST(a_series_is_wanted_unless_a_leading_filter_rules_it_out)
{
    struct value row[COUNTERS_COLUMNS] = {[COUNTERS_OBJECT] = value_string(TEXT_OF("Memory"))};
    struct trial trial;

    start(&trial, "counters | extend o = tolower(object) | where value > 1 and o == 'memory' | "
                  "where host == 'a' or value > 2 | take 5 | where object == 'x'");
    assert_true(query_run_wants(trial.run, row, 1 << COUNTERS_OBJECT));
    row[COUNTERS_OBJECT] = value_string(TEXT_OF("System"));
    assert_false(query_run_wants(trial.run, row, 1 << COUNTERS_OBJECT));
    assert_true(query_run_wants(trial.run, row, 0));
    trial_end(&trial, "");
}

TEST(transfers_have_all_their_columns)
{
    const struct transfer sent = {
        NS_PER_SECOND,  9, 1, {0x20, 0x01, 0x0D, 0xB8, [15] = 1}, 443, 5000, true, -1,
        TEXT_OF("curl")};
    struct trial trial;

    start(&trial, "tcp");
    transfer(&trial, 0, 1, 5, 1);
    trial.handler.on_transfer(trial.handler.context, &sent);
    trial_end(&trial, "0s,recv,5,10.0.0.1,0,0,1,;1s,send,9,2001:db8::1,443,5000,null,curl");
}

TEST(more_addresses_than_are_remembered_keep_their_groups)
{
    struct transfer row = {0, 1, 1, {[10] = 0xFF, 0xFF, 100}};
    struct trial trial;

    start(&trial, "tcp | summarize n = count() by remote_addr "
                  "| summarize count(), min(n), max(n), max(remote_addr)");
    for (unsigned i = 0; i < 2 * 70000; i++) {
        for (unsigned byte = 0; byte < 3; byte++)
            row.remote_address[15 - byte] = (uint8_t)(i % 70000 >> 8 * byte);
        trial.handler.on_transfer(trial.handler.context, &row);
    }
    trial_end(&trial, "70000,2,2,100.1.9.99");
}

TEST(progress_closes_windows_in_order_and_late_rows_are_counted)
{
    struct trial trial;

    start(&trial, "tcp | summarize sum(size), count() by bin(timestamp, 1s), remote_addr");
    transfer(&trial, 1500, 1, 10, 1);
    transfer(&trial, 999, 2, 20, 4);
    transfer(&trial, 2000, 1, 30, 1);
    assert_string_equal(progress(&trial, 999), "");
    assert_string_equal(progress(&trial, 2000), "0s,10.0.0.2,20,4;1s,10.0.0.1,10,1");
    assert_string_equal(progress(&trial, 0), "");
    transfer(&trial, 1999, 1, 99, 3);
    transfer(&trial, 2001, 1, 1, 1);
    assert_string_equal(progress(&trial, 2500), "");
    trial.handler.on_lost(trial.handler.context, 6);

    struct query_counts counts = query_run_counts(trial.run);
    assert_int_equal(counts.rows.seen, 10);
    assert_int_equal(counts.rows.late, 3);
    assert_int_equal(counts.rows.lost, 6);
    assert_int_equal(counts.closed_ns, 2 * NS_PER_SECOND);
    trial_end(&trial, "2s,10.0.0.1,31,2");
}

TEST(late_rows_can_be_kept)
{
    struct trial trial;

    trial_open(&trial, "tcp | summarize sum(size) by bin(timestamp, 1s)", (struct query_options){0},
               (struct query_limits){.keeps_late = true});
    transfer(&trial, 0, 1, 10, 1);
    assert_string_equal(progress(&trial, 1000), "0s,10");
    transfer(&trial, 1, 1, 2, 1);
    transfer(&trial, 2, 1, 3, 1);
    assert_string_equal(progress(&trial, 1000), "0s,5");
    assert_int_equal(query_run_counts(trial.run).rows.late, 2);
    trial_end(&trial, "");
}

TEST(windows_can_be_summarized_again)
{
    struct trial trial;

    start(&trial, "tcp | summarize s = sum(size) by bin(timestamp, 1s) | summarize max(s) by "
                  "bin(timestamp, 2s)");
    transfer(&trial, 0, 1, 5, 1);
    transfer(&trial, 1000, 1, 4, 1);
    transfer(&trial, 1001, 1, 4, 1);
    assert_string_equal(progress(&trial, 1999), "");
    assert_string_equal(progress(&trial, 2000), "0s,8");
    trial_end(&trial, "");
}

TEST(closed_windows_leave_nothing_behind)
{
    struct trial trial;
    char expected[100];

    trial_open(&trial,
               "tcp | summarize dcount(pid), max(remote_addr), percentile(size, 100) by "
               "bin(timestamp, 1s), remote_addr | project remote_addr == max_remote_addr, "
               "dcount_pid, percentile_size_100",
               (struct query_options){0}, (struct query_limits){3 << 20, .groups = 1});
    for (unsigned second = 0; second < 20000; second++) {
        transfer(&trial, second * INT64_C(1000), second, 20000 - second, 1);
        snprintf(expected, sizeof expected, "true,1,%u", 20000 - second);
        assert_string_equal(progress(&trial, (second + 1) * INT64_C(1000)), expected);
    }
    trial_end(&trial, "");
}

TEST(groups_over_the_cap_are_summed_as_other)
{
    struct trial trial;

    trial_open(&trial, "tcp | summarize sum(size) by pid, bin(timestamp, 1s), remote_addr",
               (struct query_options){.has_other = true}, (struct query_limits){.groups = 1});
    transfer(&trial, 0, 1, 1, 1);
    transfer(&trial, 0, 2, 2, 1);
    transfer(&trial, 0, 2, 4, 1);
    transfer(&trial, 0, 3, 8, 1);
    transfer(&trial, 0, 1, 16, 1);
    transfer(&trial, 1000, 3, 32, 1);
    assert_string_equal(progress(&trial, 1000), "1,0s,10.0.0.1,17;_Other,0s,_Other,14");
    assert_int_equal(query_run_counts(trial.run).overflowed, 3);
    trial_end(&trial, "3,1s,10.0.0.3,32");
}

TEST(a_take_that_has_enough_stops_the_feeding)
{
    struct trial trial;

    start(&trial, "tcp | take 2 | summarize sum(size)");
    transfer(&trial, 0, 1, 1, 1);
    progress(&trial, 0);
    assert_true(query_run_is_hungry(trial.run));
    transfer(&trial, 0, 1, 2, 1);
    progress(&trial, 0);
    assert_false(query_run_is_hungry(trial.run));
    transfer(&trial, 0, 1, 4, 1);
    trial_end(&trial, "3");
}

TEST(top_keeps_only_what_it_needs)
{
    struct trial trial;

    trial_open(&trial, "tcp | top 2 by size | project size", (struct query_options){0},
               (struct query_limits){1 << 20});
    for (uint64_t size = 1; size <= 100000; size++)
        transfer(&trial, 0, 1, size, 1);
    trial_end(&trial, "100000;99999");
}

static void fails(const char *text, struct query_limits limits, const char *cause)
{
    struct trial trial;

    trial_open(&trial, text, (struct query_options){0}, limits);
    feed_many(&trial);
    trial_end_failed(&trial, cause);
}

TEST(each_limit_is_named)
{
    atomic_bool is_stopped = true;

    fails("customMetrics | summarize count() by value", (struct query_limits){.groups = MANY - 1},
          "more groups than the limit of 4999");
    fails("customMetrics | distinct value", (struct query_limits){.groups = 9},
          "limit of 9 groups");
    fails("customMetrics | count", (struct query_limits){.stop_if = &is_stopped}, "stopped");
    fails("customMetrics | count", (struct query_limits){.deadline_ns = 1}, "time limit");
}

TEST(memory_can_run_out_anywhere)
{
    for (size_t kilobytes = 16; kilobytes < 1000; kilobytes += 23)
        fails("customMetrics | where value > 1 | project value, s = strcat(name, value) | distinct "
              "value, s | order by s | extend n = next(s) "
              "| summarize min(n), dcount(s), percentile(value, 5) by s",
              (struct query_limits){kilobytes << 10}, "memory limit of");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shared_queries_run_as_written),
        cmocka_unit_test(aggregates_leave_out_nulls),
        cmocka_unit_test(no_rows_give_one_row_unless_there_are_keys),
        cmocka_unit_test(order_is_descending_with_nulls_as_the_smallest),
        cmocka_unit_test(next_and_prev_see_the_rows_that_reach_them),
        cmocka_unit_test(labels_are_indexed_by_name),
        cmocka_unit_test(operators_work_across_batches),
        cmocka_unit_test(a_series_is_wanted_unless_a_leading_filter_rules_it_out),
        cmocka_unit_test(transfers_have_all_their_columns),
        cmocka_unit_test(more_addresses_than_are_remembered_keep_their_groups),
        cmocka_unit_test(progress_closes_windows_in_order_and_late_rows_are_counted),
        cmocka_unit_test(late_rows_can_be_kept),
        cmocka_unit_test(windows_can_be_summarized_again),
        cmocka_unit_test(closed_windows_leave_nothing_behind),
        cmocka_unit_test(groups_over_the_cap_are_summed_as_other),
        cmocka_unit_test(a_take_that_has_enough_stops_the_feeding),
        cmocka_unit_test(top_keeps_only_what_it_needs),
        cmocka_unit_test(each_limit_is_named),
        cmocka_unit_test(memory_can_run_out_anywhere),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
