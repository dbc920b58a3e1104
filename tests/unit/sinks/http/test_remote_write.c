#include "support/sink_rig.h"

#include "base/calendar.h"
#include "sinks/http/remote_write.h"

#define URL "remote-write+http://127.0.0.1"
#define JOBS "tacho_queue_jobs{instance=\"h\",job=\"tacho\"} "

enum { FAST = 1, SLOW = 2 };

static int64_t at_ms(int64_t ms)
{
    return SINK_RIG_TIME_NS + ms * NS_PER_MS;
}

TEST(times_rise_by_a_millisecond_at_least_whatever_the_clock_does)
{
    struct made_series made;
    const struct sample sample = {made_series_init(&made, "\\\\h\\Queue\\Jobs", 0), .value = 7};
    const struct round rounds[] = {
        {at_ms(5000), &sample, 1}, {at_ms(5000) + 999999, &sample, 1}, {at_ms(-60000), &sample, 1},
        {at_ms(5002), &sample, 1}, {at_ms(6000), &sample, 1},
    };

    assert_string_equal(sink_rig_rounds(URL, rounds, COUNT_OF(rounds)),
                        JOBS "7 2024-01-01T00:00:05.000Z\n" /**/
                        JOBS "7 2024-01-01T00:00:05.001Z\n" /**/
                        JOBS "7 2024-01-01T00:00:05.002Z\n" /**/
                        JOBS "7 2024-01-01T00:00:05.003Z\n" /**/
                        JOBS "7 2024-01-01T00:00:06.000Z\n");
}

TEST(a_series_is_marked_stale_once_when_it_is_due_and_missing)
{
    struct made_series made;
    const struct sample sample = {made_series_init(&made, "\\\\h\\Queue\\Jobs", 0), .value = 7};
    const struct round rounds[] = {
        {at_ms(0), &sample, 1, FAST | SLOW},    {at_ms(1000), .due = FAST},
        {at_ms(2000), .due = FAST | SLOW},      {at_ms(3000), .due = FAST | SLOW},
        {at_ms(4000), &sample, 1, FAST | SLOW},
    };

    made.series.interval = SLOW;
    assert_string_equal(sink_rig_rounds(URL, rounds, COUNT_OF(rounds)),
                        JOBS "7 2024-01-01T00:00:00.000Z\n"     /**/
                        JOBS "stale 2024-01-01T00:00:02.000Z\n" /**/
                        JOBS "7 2024-01-01T00:00:04.000Z\n");
}

TEST(a_dry_line_keeps_any_text_on_one_line)
{
    struct made_series made;

    assert_string_equal(
        sink_rig_line(
            URL, made_series_init(&made, "\\\\h\xFF\\Queue(a\n\"\\\x1B\xC3\xBC)\\Jobs", 0), 0.1),
        "tacho_queue_jobs{instance=\"h\xEF\xBF\xBD\",job=\"tacho\","
        "name=\"a\\n\\\"\\\\\\u001B\xC3\xBC\"} 0.1 2024-01-01T00:00:00.000Z\n");
}

TEST(only_429_and_5xx_are_tried_again)
{
    static const struct {
        unsigned status;
        enum verdict_kind kind;
    } cases[] = {{200, VERDICT_DELIVERED}, {204, VERDICT_DELIVERED}, {400, VERDICT_REFUSED},
                 {401, VERDICT_REFUSED},   {413, VERDICT_REFUSED},   {429, VERDICT_RETRY},
                 {500, VERDICT_RETRY},     {503, VERDICT_RETRY},     {599, VERDICT_RETRY}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct http_reply reply = {cases[i].status};

        assert_int_equal(remote_write_protocol.rules.judge(&(struct hearing){&reply}).kind,
                         cases[i].kind);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_rise_by_a_millisecond_at_least_whatever_the_clock_does),
        cmocka_unit_test(a_series_is_marked_stale_once_when_it_is_due_and_missing),
        cmocka_unit_test(a_dry_line_keeps_any_text_on_one_line),
        cmocka_unit_test(only_429_and_5xx_are_tried_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
