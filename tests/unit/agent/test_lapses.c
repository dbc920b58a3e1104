#include "support/unit.h"

#include "agent/lapses.h"
#include "base/buffer.h"
#include "base/calendar.h"

static void keep(void *lines, enum log_level level, const char *message)
{
    (void)level;
    buffer_add_format(lines, "%s\n", message);
}

TEST(each_lapse_is_told_by_its_cause_and_a_small_one_is_not)
{
    static const struct {
        int64_t utc_s, awake_s, asleep_s, missed_s;
        const char *told;
    } cases[] = {
        {1, 1, 0, 0, ""},
        {-3, 1, 0, 4, ""},
        {86410, 86400, 0, 0, ""}, /* steered */
        {3601, 1, 0, 0, "the clock was set forward by 1h\n"},
        {-89, 1, 0, 0, "the clock was set back by 90s\n"},
        {601, 1, 600, 0, "no rounds while the machine slept for 10m\n"},
        {61, 61, 0, 60, "no rounds while tacho was held up for 1m\n"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer lines = {.limit = 1000};
        struct lapses last = {0};
        const struct lapses now = {
            {cases[i].utc_s * NS_PER_SECOND, (uint64_t)(cases[i].awake_s * NS_PER_SECOND)},
            (uint64_t)(cases[i].asleep_s * NS_PER_SECOND)};
        struct log log = {LOG_LEVEL_INFO, keep, &lines};

        assert_int_equal(lapses_note(&last, now, (uint64_t)cases[i].missed_s * 1000, &log),
                         cases[i].asleep_s * 1000);
        assert_int_equal(lapses_note(&last, now, 0, &log), 0);
        assert_string_equal(buffer_string(&lines), cases[i].told);
        buffer_release(&lines);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_lapse_is_told_by_its_cause_and_a_small_one_is_not),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
