#include "base/calendar.h"
#include "os/file.h"
#include "support/paths.h"
#include "support/scratch.h"
#include "web/archive_file.h"

#include <stdio.h>
#include <string.h>

#define START_NS INT64_C(1767571200000000000) /* 2026-01-05 */
#define AT(second) (START_NS + (second)*NS_PER_SECOND)
#define ALL ((struct archive_range){INT64_MIN, INT64_MAX})
#define NO_LIMITS ((struct archive_limits){0})

enum { ROWS = 3000, PEAK_ROW = 777, HOLE_START = 1300, HOLE_END = 1700, BRIEF_END = 1200 };

struct rig {
    struct log log;
    struct replay_options options;
    struct plan *plan;
    struct archive_file file;
    struct buffer json;
    struct archive_error err;
};

static void fail_on_error(void *context, enum log_level level, const char *message)
{
    (void)context;
    if (level == LOG_LEVEL_ERROR)
        fail_msg("%s", message);
}

static void open_file(struct rig *rig, const char *path, struct text content)
{
    *rig = (struct rig){{.write = fail_on_error},
                        REPLAY_OPTIONS(&rig->log),
                        plan_load(&(struct plan_request){.is_from_file = true}),
                        .json = {.limit = 8 << 20}};
    scratch_write(path, content);
    assert_int_equal(
        archive_file_open(&rig->file, path, rig->plan, &rig->options, false, &rig->log),
        OUTCOME_FINE);
}

/* A row a second, so five chunks. `brief` ends with the second of them. */
static void open_log(struct rig *rig)
{
    struct buffer log = {.limit = 1 << 20};

    buffer_add_string(&log, "(PDH-CSV 4.0) (UTC)(0),\\\\h\\P(peak)\\C,\\\\h\\P(holed)\\C,"
                            "\\\\h\\P(brief)\\C,\\\\h\\P(_Total)\\C\n");
    for (int row = 0; row < ROWS; row++) {
        buffer_add_format(&log, "2026-01-05 00:%02d:%02d,%d,%s,", row / 60, row % 60,
                          row == PEAK_ROW ? 3001 : 1,
                          row >= HOLE_START && row < HOLE_END ? "" : "5");
        if (row < BRIEF_END)
            buffer_add_format(&log, "%d", row);
        buffer_add_string(&log, ",0\n");
    }
    open_file(rig, "log.csv", buffer_text(&log));
    buffer_release(&log);
}

static void close_rig(struct rig *rig)
{
    archive_file_close(&rig->file);
    plan_free(rig->plan);
    buffer_release(&rig->json);
}

/* These two give the answer, or the cause of the failure. */
static const char *series(struct rig *rig, const char *text, struct archive_choice choice,
                          struct archive_limits limits)
{
    struct path path = paths_parse(text);

    choice.paths = &path;
    choice.path_count = 1;
    buffer_truncate(&rig->json, 0);
    return archive_series(&rig->file.archive, &choice, limits, &rig->json, &rig->err)
               ? buffer_string(&rig->json)
               : rig->err.cause.message;
}

static const char *query(struct rig *rig, const char *text, struct archive_range range,
                         struct archive_limits limits)
{
    buffer_truncate(&rig->json, 0);
    return archive_query(&rig->file.archive, text_from(text), range, limits, &rig->json, &rig->err)
               ? buffer_string(&rig->json)
               : rig->err.cause.message;
}

static const char *reduced(struct rig *rig, const char *path, size_t points)
{
    return series(rig, path, (struct archive_choice){.range = ALL, points, 50}, NO_LIMITS);
}

TEST(a_reduced_range_keeps_its_peaks_and_exact_statistics)
{
    struct rig rig;

    open_log(&rig);
    /* Four summaries, and the last chunk's values in buckets of 300 s. */
    assert_contains(reduced(&rig, "\\P(peak)\\C", 10),
                    "\"avg\":[1,6,1,1,1,1],\"min\":[1,1,1,1,1,1],\"max\":[1,3001,1,1,1,1],"
                    "\"stats\":{\"count\":3000,\"last\":1,\"avg\":2,\"min\":1,\"max\":3001}");
    assert_contains(reduced(&rig, "\\P(peak)\\C", 100), "1,1,101,1,1");
    assert_contains(reduced(&rig, "\\P(brief)\\C", 2),
                    "{\"count\":1200,\"last\":1199,\"avg\":599.5,\"min\":0,\"max\":1199}");
    assert_null(strstr(reduced(&rig, "\\P(peak)\\C", ROWS), "\"max\":["));
    close_rig(&rig);
}

TEST(a_summary_hides_no_empty_bucket)
{
    struct rig rig;

    open_log(&rig);
    assert_contains(reduced(&rig, "\\P(holed)\\C", 20), "\"avg\":[5,5,5,null,5,");
    assert_null(strstr(reduced(&rig, "\\P(peak)\\C", 20), "null"));
    close_rig(&rig);
}

TEST(a_range_includes_both_ends)
{
    const struct archive_range range = {AT(599), AT(601)};
    struct rig rig;

    open_log(&rig);
    assert_string_equal(
        series(&rig, "\\p(BRIEF)\\*", (struct archive_choice){.range = range, 600, 50}, NO_LIMITS),
        "{\"from\":1767571799000,\"to\":1767571801000,\"more\":[0],\"series\":[{\"path\":"
        "\"\\\\P(brief)\\\\C\",\"host\":\"h\",\"object\":\"P\",\"instance\":\"brief\",\"counter\":"
        "\"C\",\"unit\":\"\",\"is_total\":false,\"matches\":[0],\"t\":[1767571799000,1767571800000,"
        "1767571801000],\"avg\":[599,600,601],\"stats\":{\"count\":3,\"last\":601,\"avg\":600,"
        "\"min\":599,\"max\":601}}]}");
    assert_contains(query(&rig, "counters | count", range, NO_LIMITS), "\"rows\":[[12]]");
    close_rig(&rig);
}

TEST(top_keeps_the_greatest_sums_and_the_total)
{
    struct rig rig;

    open_log(&rig);

    const char *answer =
        series(&rig, "\\P(*)\\C", (struct archive_choice){.range = ALL, 1, 2}, NO_LIMITS);
    assert_contains(answer, "\"more\":[1]");
    assert_contains(answer, "brief");
    assert_contains(answer, "holed");
    assert_contains(answer, "_Total");
    assert_null(strstr(answer, "peak"));

    /* With one value left, `brief` has the highest average and the least sum. */
    const struct archive_choice late = {.range = {AT(BRIEF_END - 1), INT64_MAX}, 1, 2};
    answer = series(&rig, "\\P(*)\\C", late, NO_LIMITS);
    assert_contains(answer, "\"more\":[1]");
    assert_null(strstr(answer, "brief"));
    close_rig(&rig);
}

TEST(each_limit_is_named_when_it_is_passed)
{
    static const atomic_bool is_stopped = true;
    static const struct {
        struct archive_limits limits;
        const char *cause;
    } cases[] = {{{.deadline_ns = 1}, "time limit"},
                 {{.memory_bytes = 100000}, "memory"},
                 {{.stop_if = &is_stopped}, "stopped"}};
    const struct archive_choice all = {.range = ALL, ROWS, 50};
    struct rig rig;

    open_log(&rig);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(series(&rig, "\\*\\*", all, cases[i].limits), cases[i].cause);
        assert_int_equal(rig.err.blame, ARCHIVE_TOO_MUCH);
        assert_contains(query(&rig, "counters | order by value", ALL, cases[i].limits),
                        cases[i].cause);
        assert_int_equal(rig.err.blame, ARCHIVE_TOO_MUCH);
    }
    assert_contains(query(&rig, "counters | where host == 'none'", ALL, cases[0].limits),
                    "time limit");
    buffer_release(&rig.json);
    rig.json.limit = 4096;
    assert_contains(series(&rig, "\\*\\*", all, NO_LIMITS), "larger than its limit");
    assert_contains(query(&rig, "counters", ALL, NO_LIMITS), "\"truncated\":true");
    close_rig(&rig);
}

TEST(a_query_gives_its_columns_rows_and_chart)
{
    struct rig rig;

    open_log(&rig);
    assert_string_equal(
        query(&rig,
              "counters | where instance == 'peak' | summarize n = count(), x = avg(0.0 / 0) "
              "by bin(timestamp, 1h), host | render areachart with (kind=stacked, title='T')",
              ALL, NO_LIMITS),
        "{\"columns\":[{\"name\":\"timestamp\",\"type\":\"datetime\",\"role\":\"window\"},"
        "{\"name\":\"host\",\"type\":\"string\",\"role\":\"key\"},"
        "{\"name\":\"n\",\"type\":\"long\",\"role\":\"aggregate\"},"
        "{\"name\":\"x\",\"type\":\"real\",\"role\":\"aggregate\"}],"
        "\"rows\":[[1767571200000,\"h\",3000,null]],\"truncated\":false,\"chart\":{\"kind\":"
        "\"areachart\",\"stacking\":\"stacked\",\"title\":\"T\",\"xtitle\":null,\"ytitle\":null},"
        "\"warnings\":[]}");
    assert_contains(query(&rig, "counters\n| where valeu > 1", ALL, NO_LIMITS), "'value'");
    assert_true(rig.err.blame == ARCHIVE_WRONG && rig.err.line == 2 && rig.err.column == 9 &&
                rig.err.length == 5);
    assert_contains(query(&rig, "tcp", ALL, NO_LIMITS), "needs 'tacho view'");
    assert_int_equal(rig.err.blame, ARCHIVE_WRONG);
    close_rig(&rig);
}

TEST(a_file_of_events_can_be_queried_though_it_has_no_counters)
{
    struct rig rig;

    open_file(&rig, "logs/events.jsonl",
              TEXT_OF("{\"timestamp\":\"2026-01-05T00:00:00.0005Z\",\"size\":3}\n"
                      "{\"timestamp\":\"2026-01-05T00:00:09Z\",\"size\":4}\n"));
    assert_string_equal(rig.file.title, "events.jsonl");
    assert_contains(query(&rig, "events | take 1", ALL, NO_LIMITS), "[[1767571200000.5,");
    assert_contains(buffer_string(&rig.json), "{\"size\":3}]]");
    assert_contains(query(&rig, "events | summarize sum(size)",
                          (struct archive_range){AT(1), AT(9)}, NO_LIMITS),
                    "[[4]]");
    assert_contains(query(&rig, "events | project sise", ALL, NO_LIMITS),
                    "did you mean 'size'?\"]}");
    assert_contains(query(&rig, "counters | count", ALL, NO_LIMITS), "[[0]]");
    close_rig(&rig);
}

TEST(a_history_that_is_not_there_yet_holds_nothing)
{
    struct rig rig = {.file.archive = {"none.tacho"}, .json = {.limit = 4096}};

    assert_true(archive_tree(&rig.file.archive, NO_LIMITS, &rig.json, &rig.err));
    assert_text(buffer_text(&rig.json), "{\"objects\":[]}");
    assert_contains(reduced(&rig, "\\*\\*", 600), "\"more\":[0],\"series\":[]}");
    assert_contains(query(&rig, "counters | count", ALL, NO_LIMITS), "[[0]]");
    scratch_write("none.tacho", TEXT_OF("This is no recording."));
    assert_contains(reduced(&rig, "\\*\\*", 600), "cannot read none.tacho");
    assert_int_equal(rig.err.blame, ARCHIVE_UNREADABLE);
    close_rig(&rig);
}

TEST(the_temporary_recording_goes_with_the_file)
{
    char path[1024];
    struct rig rig;

    open_log(&rig);
    snprintf(path, sizeof path, "%s", rig.file.archive.recording);
    assert_true(file_exists(path));
    close_rig(&rig);
    assert_false(file_exists(path));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(a_reduced_range_keeps_its_peaks_and_exact_statistics),
        TEST_IN_FOLDER(a_summary_hides_no_empty_bucket),
        TEST_IN_FOLDER(a_range_includes_both_ends),
        TEST_IN_FOLDER(top_keeps_the_greatest_sums_and_the_total),
        TEST_IN_FOLDER(each_limit_is_named_when_it_is_passed),
        TEST_IN_FOLDER(a_query_gives_its_columns_rows_and_chart),
        TEST_IN_FOLDER(a_file_of_events_can_be_queried_though_it_has_no_counters),
        TEST_IN_FOLDER(a_history_that_is_not_there_yet_holds_nothing),
        TEST_IN_FOLDER(the_temporary_recording_goes_with_the_file),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
