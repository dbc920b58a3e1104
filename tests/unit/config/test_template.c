#include "config/config_file.h"
#include "support/config_rig.h"
#include "support/scratch.h"

#define SET(content) "<DataCollectorSet>" content "</DataCollectorSet>"
#define COLLECTOR(content) \
    "<PerformanceCounterDataCollector>" content "</PerformanceCounterDataCollector>"
#define COUNTER "<Counter>\\A\\b</Counter>"

static struct settings *load(const char *content)
{
    struct settings *settings = settings_new();

    scratch_write("f", text_from(content));
    config_file_load(settings, "f");
    return settings;
}

static void check_tree(const char *content, const char *tree)
{
    struct settings *settings = load(content);

    assert_string_equal(config_rig_remarks(settings), "");
    assert_string_equal(config_rig_tree(settings_root(settings)), tree);
    settings_free(settings);
}

static void check_remark(const char *content, size_t mistakes, const char *remark)
{
    struct settings *settings = load(content);

    assert_contains(config_rig_remarks(settings), remark);
    assert_int_equal(settings_mistake_count(settings), mistakes);
    settings_free(settings);
}

TEST(counters_interval_and_duration_are_taken)
{
    check_tree(SET("<Duration>3600</Duration><Segment>0</Segment><Task>\n</Task>" COLLECTOR(
                   "<SampleInterval> 5 </SampleInterval>" COUNTER
                   "<CounterDisplayName>\\A\\b</CounterDisplayName>")),
               "{collect: [{path: \\A\\b}], duration: 1h, interval: 5s}");
}

TEST(each_collector_has_its_interval_and_the_default_is_15_seconds)
{
    check_tree(SET(COLLECTOR(COUNTER) COLLECTOR("<SampleInterval>60</SampleInterval>" COUNTER)),
               "{collect: [{path: \\A\\b}, {path: \\A\\b, interval: 1m}], interval: 15s}");
}

TEST(references_keep_the_spaces_between_them)
{
    check_tree(SET(COLLECTOR("<Counter>\n \\A(&lt; &gt;)\\b &amp; c\n</Counter><Counter/>")),
               "{collect: [{path: \\A(< >)\\b & c}], interval: 15s}");
}

TEST(what_tacho_does_not_do_is_named)
{
    check_remark(SET("\n<Schedule><Days>127</Days></Schedule>" COLLECTOR(COUNTER)), 0,
                 "f:2: <Schedule> is ignored");
    check_remark(SET("<Segment>-1</Segment>" COLLECTOR(COUNTER)), 0, "<Segment> is ignored");
    check_remark(SET(COLLECTOR(COUNTER "<LogCircular>-1</LogCircular>")), 0, "<LogCircular>");
    check_remark(SET(COLLECTOR(COUNTER "<LogFileFormat>0</LogFileFormat>")), 0, "makes CSV");
    check_remark(SET(COLLECTOR(COUNTER) "<DataManager><Enabled>-1</Enabled></DataManager>"), 0,
                 "no data manager");
    check_remark(SET("<AlertDataCollector><Name>a</Name></AlertDataCollector>"), 1, "no alerts");
}

TEST(a_wrong_number_is_a_mistake)
{
    check_remark(SET(COLLECTOR("<SampleInterval>0</SampleInterval>" COUNTER)), 1,
                 "f:1: <SampleInterval>: expected whole seconds from 1 to 604800, not '0'");
    check_remark(SET("<Duration>1h</Duration>" COLLECTOR(COUNTER)), 1, "<Duration>: expected");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(counters_interval_and_duration_are_taken),
        TEST_IN_FOLDER(each_collector_has_its_interval_and_the_default_is_15_seconds),
        TEST_IN_FOLDER(references_keep_the_spaces_between_them),
        TEST_IN_FOLDER(what_tacho_does_not_do_is_named),
        TEST_IN_FOLDER(a_wrong_number_is_a_mistake),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
