#include "config/perftap.h"

#include "config/xml_file.h"
#include "support/config_rig.h"

#include <stdio.h>

#define COUNTERS "<counterNames><counter name='\\A\\b'/></counterNames>"
#define SAMPLING "<perfTapCounterSampling>" COUNTERS "</perfTapCounterSampling>\n"
#define PUBLISHING(attributes) SAMPLING "<nanoTubePublishing " attributes "/>"

static struct settings *load(const char *sections)
{
    struct settings *settings = settings_new();
    char xml[1024];

    snprintf(xml, sizeof xml, "<configuration>%s</configuration>", sections);
    unit_keep_input(text_from(xml));
    const struct setting *root = xml_file_parse(settings, "f", text_from(xml));
    assert_non_null(root);
    perftap_load(settings, root);
    return settings;
}

static void check_tree(const char *sections, const char *part)
{
    struct settings *settings = load(sections);

    assert_string_equal(config_rig_remarks(settings), "");
    assert_contains(config_rig_tree(settings_root(settings)), part);
    settings_free(settings);
}

static void check_mistake(const char *sections, const char *part)
{
    struct settings *settings = load(sections);

    assert_contains(config_rig_remarks(settings), part);
    assert_int_equal(settings_mistake_count(settings), 1);
    settings_free(settings);
}

TEST(the_defaults_are_perftaps_and_other_sections_are_ignored)
{
    check_tree("<configSections/><startup/><nlog a='b'>c</nlog><runtime/><appSettings/>" SAMPLING,
               "{interval: 5s, collect: [\\A\\b]}");
    check_tree(PUBLISHING("hostName='h' prefixKey=''"),
               "send: [{url: statsite://h:8125, names: perftap}]");
}

TEST(files_come_before_counters)
{
    check_tree("<perfTapCounterSampling sampleInterval='00:01:30'>" COUNTERS
               "<definitionFilePaths><definitionFile path='no\\\\such'/></definitionFilePaths>"
               "</perfTapCounterSampling>",
               "{interval: 90s, collect: [{file: no\\\\such}, \\A\\b]}");
}

TEST(each_release_names_the_host_its_own_way)
{
    check_tree(SAMPLING "<perfTapPublishing server='a.b' port='9' prefixKey='My_App-1'/>",
               "[{url: statsite://a.b:9, prefix: My_App-1, names: perftap}]");
    check_tree(SAMPLING "<perfTapPublishing hostName='::1' format='statsite'/>",
               "statsite://[::1]:8125");
    check_tree(PUBLISHING("hostNameOrAddress='[::1]' format='StatSite'"), "statsite://[::1]:8125");
}

TEST(statsd_means_gauges_and_a_warning)
{
    struct settings *settings = load(PUBLISHING("hostName='h'\nformat='STATSD'"));

    assert_contains(config_rig_tree(settings_root(settings)), "url: statsd://h:8125");
    assert_contains(config_rig_remarks(settings), "warning: f:3: format: StatsD sends true gauges");
    assert_int_equal(settings_mistake_count(settings), 0);
    settings_free(settings);
}

TEST(a_host_is_only_a_host)
{
    check_mistake(PUBLISHING("\nhostName='h?prefix=x'"), "f:3: hostName: expected a host name");
    check_mistake(PUBLISHING("hostName='h:8125'"), "found 'h:8125'");
    check_mistake(PUBLISHING("hostName='::1%x?a=b'"), "expected a host name");
    check_mistake(PUBLISHING("hostName='[::1'"), "expected a host name");
    check_mistake(PUBLISHING("hostName=''"), "hostName: expected some text");
    check_mistake(PUBLISHING("port='1'"), "expected exactly one of hostName");
    check_mistake(PUBLISHING("hostName='a' server='b'"), "expected exactly one of hostName");
}

TEST(wrong_values_name_their_attribute)
{
    check_mistake(PUBLISHING("hostName='h'\nport='65536'"), "f:3: port: expected a whole number");
    check_mistake(PUBLISHING("hostName='h' prefixKey='a.b'"), "prefixKey: expected no white space");
    check_mistake(PUBLISHING("hostName='h' format='x'"), "format: expected StatSite or StatsD");
    check_mistake("<perfTapCounterSampling sampleInterval='5'>" COUNTERS
                  "</perfTapCounterSampling>",
                  "a plain number is days");
    check_mistake("<perfTapCounterSampling sampleInterval='00:05'>" COUNTERS
                  "</perfTapCounterSampling>",
                  "sampleInterval: expected a duration");
}

TEST(unknown_names_get_the_nearest)
{
    check_mistake(PUBLISHING("hostNme='h'"), "did you mean 'hostName'?");
    check_mistake(SAMPLING "<nanoTubePublshing hostName='h'/>", "mean 'nanoTubePublishing'?");
    check_mistake("<perfTapCounterSampling><counterName/></perfTapCounterSampling>",
                  "did you mean 'counterNames'?");
    check_mistake("<perfTapCounterSampling><counterNames><add name='x'/></counterNames>"
                  "</perfTapCounterSampling>",
                  "add: expected <counter name=\"...\"/>");
    check_mistake(PUBLISHING("hostName='a'") "<perfTapPublishing server='b'/>", "keep one");
}

TEST(a_config_without_counters_is_a_mistake)
{
    check_mistake("<perfTapCounterSampling><counterNames/></perfTapCounterSampling>",
                  "names no counters");
    check_mistake("<startup/>", "has no <perfTapCounterSampling>");
}

TEST(a_forks_spelling_is_named_with_what_to_do)
{
    check_mistake("<perfTapCounterSampling metricHost='h'/>", "--to graphite+udp://");
    check_mistake("<perfTapCounterSampling><filters/></perfTapCounterSampling>", "'exclude:'");
    check_mistake("<counterSampling/>", "SignalFx");
    check_mistake(PUBLISHING("hostName='h' addInstanceNameToMetrics='false'"), "patched PerfTap");
    check_mistake(SAMPLING "<appSettings><add key='host' value='h'/><add key='prefix' value='P'/>"
                           "</appSettings>",
                  "--to 'statsd://h:8125?names=perftap&prefix=P'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_defaults_are_perftaps_and_other_sections_are_ignored),
        cmocka_unit_test(files_come_before_counters),
        cmocka_unit_test(each_release_names_the_host_its_own_way),
        cmocka_unit_test(statsd_means_gauges_and_a_warning),
        cmocka_unit_test(a_host_is_only_a_host),
        cmocka_unit_test(wrong_values_name_their_attribute),
        cmocka_unit_test(unknown_names_get_the_nearest),
        cmocka_unit_test(a_config_without_counters_is_a_mistake),
        cmocka_unit_test(a_forks_spelling_is_named_with_what_to_do),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
