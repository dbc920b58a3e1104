#include "base/calendar.h"
#include "base/hash.h"
#include "history/rerun.h"
#include "support/history_rig.h"

#include <inttypes.h>
#include <stdlib.h>

#define AT(seconds) (HISTORY_RIG_START_NS + (seconds)*NS_PER_SECOND)

/* Of the values of one counter, in any order. */
struct tally {
    const char *counter;
    uint64_t fingerprint;
    struct summary summary;
    size_t summaries;
};

static void add_value(struct tally *tally, int64_t time_ns, double value)
{
    tally->fingerprint += hash_pair((uint64_t)time_ns, format_bits(value));
    summary_add(&tally->summary, value);
}

/* From the lines of history_rig_describe, which end with the value. */
static struct tally expect(struct text transcript, const char *counter, int64_t since_ns,
                           int64_t until_ns)
{
    struct tally tally = {counter};
    char pattern[40];
    int64_t time_ns = 0;
    bool is_wanted = false;

    snprintf(pattern, sizeof pattern, "* %s *", counter);
    for (struct text line; text_next_part(&transcript, '\n', &line);) {
        uint64_t last = strtoull(line.data + text_find_last(line, ' '), NULL, 16);

        if (text_strip_prefix(&line, "round ")) {
            time_ns = strtoll(line.data, NULL, 10);
            is_wanted = last == 0 && time_ns >= since_ns && time_ns < until_ns;
        } else if (is_wanted && !isnan(format_real(last)) &&
                   text_matches(line, text_from(pattern))) {
            add_value(&tally, time_ns, format_real(last));
        }
    }
    assert_true(tally.summary.count > 0);
    return tally;
}

static bool accepts(void *context, const struct series *series)
{
    const struct tally *tally = context;

    return strcmp(series->counter->name, tally->counter) == 0;
}

static bool on_values(void *context, const struct series *series,
                      const struct history_values *values)
{
    assert_true(accepts(context, series));
    for (size_t i = 0; i < values->count; i++)
        add_value(context, values->times_ns[i], values->values[i]);
    return true;
}

static bool on_summary(void *context, const struct series *series,
                       const struct history_summary *summary)
{
    struct tally *tally = context;
    struct summary before = tally->summary;

    assert_true(accepts(context, series));
    summary_add(&tally->summary, summary->minimum);
    summary_add(&tally->summary, summary->maximum);
    tally->summary.count = before.count + (uint32_t)summary->count;
    tally->summary.sum = before.sum + summary->sum;
    tally->summaries++;
    return true;
}

static struct tally scan(struct history *history, struct history_scan scan, const char *counter)
{
    struct tally tally = {counter};
    struct error err;

    scan.accepts = accepts;
    scan.context = &tally;
    assert_true(history_scan(history, &scan, &err));
    return tally;
}

static void check_summary(struct summary actual, struct summary expected)
{
    assert_int_equal(actual.count, expected.count);
    assert_near(actual.sum, expected.sum);
    assert_true(actual.minimum == expected.minimum && actual.maximum == expected.maximum);
}

static bool is_first_chunk(void *context, const struct series *series,
                           const struct history_summary *summary)
{
    assert_true(accepts(context, series));
    return summary->last_ns < AT(600);
}

TEST(values_and_summaries_are_those_of_the_live_run)
{
    static const char *const names[] = {"Level", "Price", "Narrow/sec", "Tally"};
    static const int64_t ranges[][2] = {{INT64_MIN, INT64_MAX}, {AT(590), AT(613)}};
    struct history_rig rig;
    struct error err;

    history_rig_open(&rig);
    history_rig_record(&rig, 630, 10);

    struct history *history = history_open(HISTORY_RIG_FILE, &err);
    for (size_t i = 0; i < COUNT_OF(names) * COUNT_OF(ranges); i++) {
        const char *name = names[i / 2];
        struct history_scan range = {ranges[i % 2][0], ranges[i % 2][1], .on_values = on_values};
        struct tally wanted =
            expect(buffer_text(&rig.transcript), name, range.since_ns, range.until_ns);

        assert_int_equal(scan(history, range, name).fingerprint, wanted.fingerprint);
        range.on_summary = on_summary;
        range.wants_summary = is_first_chunk;

        struct tally mixed = scan(history, range, name);
        assert_true(mixed.summaries > 0 && mixed.fingerprint != 0);
        check_summary(mixed.summary, wanted.summary);
        range.on_values = NULL;
        check_summary(scan(history, range, name).summary, wanted.summary);
    }
    history_close(history);
    history_rig_close(&rig);
}

TEST(summaries_need_no_block)
{
    const struct history_scan all = {INT64_MIN, INT64_MAX, .on_summary = on_summary};
    struct history_rig_reader reader;
    struct database database = {0};
    struct history_rig rig;
    struct error err;

    history_rig_open(&rig);
    history_rig_record(&rig, 50, 50);
    assert_true(database_open(&database, HISTORY_RIG_FILE, DATABASE_WRITE, &err));
    assert_true(database_run(&database, "DELETE FROM parts WHERE id >= 2", &err));
    database_close(&database);
    history_rig_open_reader(&reader, HISTORY_RIG_FILE);
    check_summary(scan(reader.history, all, "Price").summary,
                  expect(buffer_text(&rig.transcript), "Price", INT64_MIN, INT64_MAX).summary);
    assert_int_equal(reader.damage_count, 0);
    scan(reader.history, (struct history_scan){INT64_MIN, INT64_MAX, .on_values = on_values},
         "Price");
    assert_int_equal(reader.damage_count, 1);
    history_rig_close_reader(&reader);
    history_rig_close(&rig);
}

static void add_host(void *context, const char *host)
{
    buffer_add_format(context, "%s ", host);
}

static bool add_memory_series(void *context, const struct series *series)
{
    if (!series->instance && series->counter->unit == UNIT_BYTES)
        buffer_add_format(context, "%s: %s ", series->host, series->counter->help);
    return true;
}

TEST(hosts_and_series_are_walked_once_each)
{
    struct buffer seen = {.limit = 1000};
    struct history_extent extent;
    struct history_rig rig;
    struct error err;

    history_rig_open(&rig);
    history_rig_record(&rig, 30, 5);

    struct history *history = history_open(HISTORY_RIG_FILE, &err);
    assert_true(history_extent(history, &extent, &err));
    assert_int_equal(extent.rounds, 30);
    assert_in_range(extent.first_ns, AT(0), AT(0) + 1000);
    assert_in_range(extent.last_ns, AT(29), AT(29) + 1000);
    assert_true(history_walk_hosts(history, add_host, &seen, &err));
    assert_true(text_is(buffer_text(&seen), "here there ") ||
                text_is(buffer_text(&seen), "there here "));
    buffer_truncate(&seen, 0);
    assert_true(history_walk_series(history, INT64_MIN, INT64_MAX, add_memory_series, &seen, &err));
    assert_text(buffer_text(&seen), "here: How much there is. there: How much there is. ");
    buffer_release(&seen);
    history_close(history);
    history_rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(values_and_summaries_are_those_of_the_live_run),
        TEST_IN_FOLDER(summaries_need_no_block),
        TEST_IN_FOLDER(hosts_and_series_are_walked_once_each),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
