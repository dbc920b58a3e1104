#include "base/calendar.h"
#include "query/query.h"
#include "support/unit.h"

#include <string.h>

static struct query *compile(const char *text)
{
    struct query_error err;
    struct query *query =
        query_compile(text_from(text), &(struct query_options){1000 * NS_PER_SECOND}, &err);

    if (!query)
        fail_msg("%s", err.message);
    return query;
}

static struct query_error refusal(const char *text, bool is_live)
{
    struct query_error err;

    if (query_compile(text_from(text), &(struct query_options){.is_live = is_live}, &err))
        fail_msg("accepted: %s", text);
    return err;
}

/* `at` is what the carets are under, in a query of one line of ASCII. */
static void refused(const char *text, const char *at, const char *cause)
{
    struct query_error err = refusal(text, true);

    assert_contains(err.cause.message, cause);
    assert_text(text_head(text_from(text + err.column - 1), err.length), at);
}

static void has_columns(const char *text, const char *expected)
{
    static const char *const roles[] = {"",          "/window",    "/key",
                                        "/additive", "/aggregate", "/fields"};
    struct query *query = compile(text);
    const struct query_result *result = query_result(query);
    struct buffer out = {.limit = 1000};

    for (size_t i = 0; i < result->column_count; i++) {
        const struct query_column *column = &result->columns[i];

        buffer_add_format(&out, "%s%s:%s%s", i > 0 ? " " : "", column->name,
                          query_type_name(column->type), roles[column->role]);
    }
    assert_text(buffer_text(&out), expected);
    buffer_release(&out);
    query_free(query);
}

static struct scan scan_of(const char *text)
{
    struct query *query = compile(text);
    struct scan scan = *query_scan(query);

    query_free(query);
    return scan;
}

static void merges(const char *text)
{
    assert_true(scan_of(text).may_merge);
}

static void keeps_apart(const char *text)
{
    assert_false(scan_of(text).may_merge);
}

static void runs_live(const char *text)
{
    struct query_error err;
    struct query *query =
        query_compile(text_from(text), &(struct query_options){.is_live = true}, &err);

    assert_non_null(query);
    query_free(query);
}

static void is_too_much(const char *start, const char *part, size_t times, const char *limit)
{
    struct buffer text = {.limit = 1 << 20};

    buffer_add_string(&text, start);
    while (times-- > 0)
        buffer_add_string(&text, part);
    struct query_error err = refusal(buffer_string(&text), false);
    assert_contains(err.cause.message, limit);
    buffer_release(&text);
}

TEST(columns_get_the_names_that_kql_gives)
{
    has_columns(
        "tcp | project size + 1, tostring(pid), abs(pid), strlen(process), -size, [\"a b\"] = 1.5",
        "Column1:long pid:string pid1:long strlen_process:long Column2:long a b:real");
    has_columns("counters | project labels.Type, tostring(labels[\"a\"])",
                "labels_Type:dynamic labels_a:string");
    has_columns("tcp | project size, pid | extend size = 1s, pid + 1 | extend pid + 2 | "
                "project-rename p = pid | project-away Column1",
                "size:timespan p:long Column2:long");
    has_columns("tcp | project sqrt(size), log10(pid), pow(local_port, 2), pow(2, size)",
                "size:real pid:real local_port:real Column1:real");
    has_columns("tcp | count", "Count:long/additive");
    has_columns("events | where status == 500 | project-away provider, id, name",
                "timestamp:datetime pid:long status:dynamic fields:string/fields");
}

TEST(a_summarize_gives_its_columns_roles)
{
    has_columns("tcp | summarize count(), sum(size), sum(size + 1), percentile(size, 99.9) by pid, "
                "bin(timestamp, 1s)",
                "pid:long/key timestamp:datetime/window count_:long/additive "
                "sum_size:long/additive sum_:long/additive percentile_size_99_9:long/aggregate");
    has_columns("tcp | summarize sum(size) / count(), round(avg(size), 1), percentiles(pid, 5, 95)",
                "Column1:long/aggregate avg_size:real/aggregate percentile_pid_5:long/aggregate "
                "percentile_pid_95:long/aggregate");
    has_columns("tcp | extend t = bin(timestamp, 1s) | summarize n = count() by t, pid | where n > "
                "1 | project t, m = n, n * 2, pid + 1",
                "t:datetime/window m:long/additive Column1:long/aggregate Column2:long/key");
    has_columns("tcp | summarize by bin(timestamp + 1s, 1m)", "Column1:datetime/key");
}

TEST(an_unknown_name_gets_the_nearest)
{
    refused("tpc | count", "tpc", "unknown table 'tpc'; did you mean 'tcp'?");
    refused("requests", "requests", "there are counters, customMetrics, tcp and events");
    refused("tcp | wher size > 1", "wher", "did you mean 'where'?");
    refused("tcp | where Size > 1", "Size", "unknown column 'Size'; did you mean 'size'?");
    refused("tcp | project pid | where size > 1", "size", "unknown column 'size'");
    refused("events | project-away a | where a > 1", "a", "unknown column 'a'");
    refused("counters | summarize cuont()", "cuont", "did you mean 'count'?");
    refused("tcp | project tostrng(pid)", "tostrng", "did you mean 'tostring'?");
    refused("tcp | where process contians \"a\"", "contians", "did you mean 'contains'?");
    refused("tcp | render timchart", "timchart", "did you mean 'timechart'?");
}

TEST(kql_that_we_lack_is_called_unsupported)
{
    refused("let a = 1; tcp", "let", "unsupported");
    refused("tcp | join kind=inner (tcp) on pid", "join", "unsupported");
    refused("tcp | mv-expand a", "mv-expand", "unsupported");
    refused("tcp | where process matches regex \"a\"", "matches", "unsupported");
    refused("counters | summarize arg_max(value, *)", "arg_max", "unsupported");
    refused("tcp | where pid in (dynamic([1]))", "dynamic", "unsupported");
    refused("counters | summarize hint.strategy=shuffle count()", "hint", "unsupported");
    refused("counters | summarize count(value)", "count(value)", "unsupported");
    refused("events | project a[0]", "a[0]", "unsupported");
    refused("events | distinct *", "*", "unsupported");
    refused("tcp | project-away remote*", "*", "unsupported");
    refused("tcp | render piechart", "piechart", "unsupported");
    refused("tcp | render areachart with (kind=stacked100)", "stacked100", "unsupported");
    refused("tcp | render areachart with (ymin=0)", "ymin", "unsupported");
    refused("tcp; tcp", "tcp", "unsupported");
}

TEST(wrong_syntax_is_pointed_at)
{
    refused("", "", "expected a table");
    refused("tcp |", "", "expected an operator, but the query ends");
    refused("tcp | where pid = 1", "=", "write '=='");
    refused("tcp | where pid == 1 && pid == 2", "&&", "write 'and'");
    refused("tcp | where not pid == 1", "not", "write not(");
    refused("events | where a == null", "null", "isnull");
    refused("tcp | where process == \"a", "\"a", "no closing \"");
    refused("tcp | where process == \"\\Memory\"", "\\M", "put @ before");
    refused("tcp | where timestamp > ago(5x)", "5x", "nor a timespan");
    refused("tcp | where size > 9223372036854775808", "9223372036854775808", "too large");
    refused("tcp | where timestamp > datetime(2026-13-01)", "datetime(2026-13-01)",
            "expected a datetime");
    refused("tcp | where pid in ()", "in", "wants values");
    refused("tcp | where pid between (1)", "between", "low .. high");
    refused("tcp | take -1", "-1", "a number of rows");
    refused("tcp | take size", "size", "a number of rows");
    refused("tcp | render timechart | take 1", "|", "must be the last");
}

TEST(wrong_types_and_places_are_pointed_at)
{
    refused("tcp | where size + 1", "size + 1", "wants a bool, and this is a long");
    refused("tcp | where size == \"1\"", "==", "does not take a long with a string");
    refused("tcp | project bin(timestamp, 5)", "bin", "does not take a datetime with a long");
    refused("tcp | project iff(true, 1, \"a\")", "iff", "does not take a long with a string");
    refused("tcp | project abs(1, 2)", "abs", "takes 1 argument");
    refused("tcp | project case(true, 1, false, 2)", "case", "a last value");
    refused("tcp | project a = 1, a = 2", "a", "already");
    refused("tcp | where sum(size) > 1", "sum", "belongs in 'summarize'");
    refused("counters | summarize sum(max(value))", "max", "in no other aggregate");
    refused("counters | summarize value", "value", "must be in an aggregate");
    refused("counters | summarize strlen(host) by host", "strlen(host)", "expected an aggregate");
    refused("counters | summarize sum(host)", "host", "wants a number");
    refused("counters | summarize sum(timestamp)", "sum", "does not take a datetime");
    refused("counters | summarize percentile(value, 101)", "101", "from 0 to 100");
    refused("counters | extend next(value)", "next", "needs rows in order");
    refused("counters | serialize | extend next(value, 10001)", "10001", "limit of 10000");
}

TEST(what_would_wait_for_ever_is_refused_on_a_live_stream)
{
    refused("tcp | count", "count", "would never finish");
    refused("tcp | summarize sum(size) by pid", "summarize", "bin(timestamp, 1s)");
    refused("events | order by a | take 1", "order", "would never finish");
    refused("tcp | summarize n = count() by bin(timestamp, 1s) | top 1 by n", "top",
            "would never finish");
    refused("tcp | summarize count() by bin(bin(timestamp, 7s), 10s)", "summarize",
            "would never finish");
    refused("tcp | serialize n = next(size) | summarize sum(n) by bin(timestamp, 1s)", "summarize",
            "after next()");
}

TEST(what_can_finish_or_stream_is_not)
{
    runs_live("tcp | take 100 | summarize count() by pid | order by count_");
    runs_live("tcp | distinct remote_addr");
    runs_live("tcp | summarize n = count() by bin(timestamp, 1s) | summarize max(n) by "
              "bin(timestamp, 1m)");
    runs_live("counters | count");
}

TEST(sums_and_counts_by_keys_may_be_merged)
{
    merges("tcp | summarize a = sum(iff(direction == \"recv\", size, 0)), b = sum(iff(direction == "
           "\"send\", size, 0)) by remote_addr, bin(timestamp, 1s)");
    merges("tcp | where remote_port == 443 | summarize count(), sumif(size * 8, pid > 1), "
           "dcount(pid) by process, bin(timestamp, 5s)");
    merges("tcp | extend unused = size / 2 | count");
}

TEST(what_looks_at_single_transfers_may_not)
{
    keeps_apart("tcp");
    keeps_apart("tcp | where size > 100 | count");
    keeps_apart("tcp | where timestamp > ago(1m) | count");
    keeps_apart("tcp | take 5 | count");
    keeps_apart("tcp | summarize max(size)");
    keeps_apart("tcp | summarize avg(pid)");
    keeps_apart("tcp | summarize sum(size + 1)");
    keeps_apart("tcp | summarize sum(size * size)");
    keeps_apart("tcp | summarize sum(iff(pid > 1, 1, 0))");
    keeps_apart("tcp | summarize countif(size > 1)");
    keeps_apart("tcp | summarize count() by size");
    keeps_apart("tcp | summarize count() by bin(timestamp, 1m), bin(timestamp, 1s)");
    keeps_apart("tcp | summarize count() by bin(timestamp, 7s)");
    keeps_apart("events | count");
}

TEST(the_message_shows_the_line_and_carets)
{
    struct query_error err = refusal("tcp // é\r\n|\twhere \"日\" == procss\r\n| take 1", false);

    assert_int_equal(err.line, 2);
    assert_int_equal(err.column, 16);
    assert_string_equal(err.message,
                        "line 2, column 16: unknown column 'procss'; did you mean 'process'?\n"
                        "  | where \"日\" == procss\n"
                        "                  ^^^^^^");
    err = refusal("tcp | project [\"\x1b[2J\"]", false);
    assert_null(strchr(err.message, '\x1b'));
}

TEST(each_limit_is_named)
{
    is_too_much("tcp", " ", QUERY_MAX_SIZE, "limit of 65536 bytes");
    is_too_much("tcp | where ", "(", 30000, "deeper than the limit of 200");
    is_too_much("tcp | where ", "-", 30000, "deeper than the limit of 200");
    is_too_much("tcp | where ", "1 in (", 10000, "deeper than the limit of 200");
    is_too_much("tcp | where pid", "+1", 30000, "deeper than the limit of 200");
    is_too_much("events | where a", ".a", 30000, "deeper than the limit of 200");
    is_too_much("tcp", "|take 1", 1001, "more steps than the limit of 1000");
    is_too_much("tcp | project 1", ",pid+1", 1000, "more columns than the limit of 1000");
}

TEST(no_beginning_of_a_query_upsets_the_compiler)
{
    struct text whole =
        TEXT_OF("events | where a.b['c'] !in~ (@'x', \"\\u00e9\") and timestamp between "
                "(datetime(2026-01-05) .. 1.5h) "
                "| order by -x asc nulls last | extend n = next(x, 2, 1e-3) | project-rename m = n "
                "| summarize s = sum(m) / count(), percentiles(m, 5) by bin(timestamp, 1s) | top 3 "
                "by s | render barchart with (kind=stacked, title='t');");
    struct query_error err;

    for (size_t size = 0; size <= whole.size; size++) {
        struct query *query =
            query_compile(text_head(whole, size), &(struct query_options){0}, &err);

        assert_true(query || (size < whole.size && err.column <= size + 1 &&
                              !strstr(err.message, "memory")));
        query_free(query);
    }
}

TEST(the_scan_has_only_the_columns_that_are_read)
{
    struct scan scan = scan_of(
        "tcp | extend a = pid | order by process | summarize sum(size) by bin(timestamp, 2s)");

    assert_int_equal(scan.columns, 1 << TCP_TIME | 1 << TCP_SIZE);
    assert_int_equal(scan.window_ns, 2 * NS_PER_SECOND);
    assert_false(scan_of("events | summarize count() by name").reads_fields);
    assert_true(scan_of("events | summarize count() by path").reads_fields);
    assert_true(scan_of("events").reads_fields);
}

static void reads_times(const char *text, int64_t since_ns, int64_t until_ns)
{
    assert_int_equal(scan_of(text).since_ns, since_ns);
    assert_int_equal(scan_of(text).until_ns, until_ns);
}

TEST(leading_filters_narrow_the_scan_in_time)
{
    const int64_t now_ns = 1000 * NS_PER_SECOND;

    reads_times("counters | where value > 1 and timestamp > now()", now_ns + 1, INT64_MAX);
    reads_times("counters | project t = timestamp | where now() > t", INT64_MIN, now_ns);
    reads_times("counters | where timestamp between (ago(1000s) .. now())", 0, now_ns + 1);
    reads_times("counters | where timestamp == now()", now_ns, now_ns + 1);
    reads_times("counters | where value > 1 or timestamp > now()", INT64_MIN, INT64_MAX);
    reads_times("counters | take 1 | where timestamp > now()", INT64_MIN, INT64_MAX);
    reads_times("counters | extend timestamp = timestamp + 1h | where timestamp > now()", INT64_MIN,
                INT64_MAX);
}

TEST(render_says_which_chart)
{
    struct query *old = compile("counters | render areachart kind=stacked");
    struct query *new = compile("counters | render columnchart with (title=\"T\", kind=unstacked)");

    assert_int_equal(query_result(old)->chart.kind, CHART_AREA);
    assert_int_equal(query_result(old)->chart.stacking, STACKING_STACKED);
    assert_int_equal(query_result(new)->chart.kind, CHART_COLUMN);
    assert_int_equal(query_result(new)->chart.stacking, STACKING_UNSTACKED);
    assert_string_equal(query_result(new)->chart.title, "T");
    query_free(old);
    query_free(new);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_get_the_names_that_kql_gives),
        cmocka_unit_test(a_summarize_gives_its_columns_roles),
        cmocka_unit_test(an_unknown_name_gets_the_nearest),
        cmocka_unit_test(kql_that_we_lack_is_called_unsupported),
        cmocka_unit_test(wrong_syntax_is_pointed_at),
        cmocka_unit_test(wrong_types_and_places_are_pointed_at),
        cmocka_unit_test(what_would_wait_for_ever_is_refused_on_a_live_stream),
        cmocka_unit_test(what_can_finish_or_stream_is_not),
        cmocka_unit_test(sums_and_counts_by_keys_may_be_merged),
        cmocka_unit_test(what_looks_at_single_transfers_may_not),
        cmocka_unit_test(the_message_shows_the_line_and_carets),
        cmocka_unit_test(each_limit_is_named),
        cmocka_unit_test(no_beginning_of_a_query_upsets_the_compiler),
        cmocka_unit_test(the_scan_has_only_the_columns_that_are_read),
        cmocka_unit_test(leading_filters_narrow_the_scan_in_time),
        cmocka_unit_test(render_says_which_chart),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
