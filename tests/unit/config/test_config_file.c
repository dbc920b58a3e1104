#include "config/config_file.h"

#include "support/config_rig.h"
#include "support/scratch.h"

/* `expected` is the tree, or else a part of the mistakes. */
static void check_file(const char *path, bool is_whole, const char *expected)
{
    struct settings *settings = settings_new();

    assert_int_equal(config_file_load(settings, path), is_whole);
    assert_int_equal(settings_mistake_count(settings) == 0, is_whole);
    assert_true(is_whole || !settings_root(settings)->first);
    if (is_whole)
        assert_string_equal(config_rig_tree(settings_root(settings)), expected);
    else
        assert_contains(config_rig_remarks(settings), expected);
    settings_free(settings);
}

static void check(struct text content, bool is_whole, const char *expected)
{
    scratch_write("f", content);
    check_file("f", is_whole, expected);
}

TEST(the_content_tells_the_kind)
{
    check(TEXT_OF(""), true, "{}");
    check(TEXT_OF("\xFF\xFEk\0:\0 \0\xFC\0"), true, "{k: ü}");
    check(TEXT_OF("# mine\r\"\\A\\b\"\r\\C\\d: e"), true, "{collect: [\\A\\b, \\C\\d: e]}");
    check(
        TEXT_OF("\n<configuration><perfTapCounterSampling><counterNames><counter name='\\\xFC\\b'/>"
                "</counterNames></perfTapCounterSampling></configuration>"),
        true, "{interval: 5s, collect: [\\ü\\b]}");
}

TEST(other_files_are_called_what_they_are)
{
    check(TEXT_OF("<DataCollectorSet/>"), false, "f:1: this Data Collector Set has no <Counter>");
    check(TEXT_OF("<html/>"), false, "f:1: this is XML with the root <html>");
    check(TEXT_OF("PK\3\4"), false, "cannot read f: it is a ZIP archive");
    check_file("absent", false, "cannot open absent: no such file");
}

TEST(a_syntax_error_leaves_nothing_behind)
{
    check(TEXT_OF("a: 1\nb: '"), false, "f:2: not valid YAML");
}

TEST(only_yaml_may_be_empty)
{
    scratch_write("App.config", TEXT_OF(""));
    check_file("App.config", false, "App.config:1: not valid XML: no element found");
    scratch_write("my.counters", TEXT_OF("# \\A\\b\n"));
    check_file("my.counters", false, "my.counters: it names no counters");
}

TEST(the_configs_of_perftaps_releases_say_the_same)
{
    static const char *const names[] = {"perftap/master/App.config", "perftap/readme/App.config",
                                        "perftap/v0.1.1/App.config"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        check_file(unit_shared_file(names[i]), true,
                   "{interval: 1s, collect: [{file: CounterDefinitions\\\\system.counters}], send: "
                   "[{url: statsite://foo.bar.com:8125, prefix: PerfTap, names: perftap}]}");
}

TEST(the_configs_of_its_forks_are_refused)
{
    check_file(unit_shared_file("perftap/graphite-fork/App.config"), false,
               "App.config:6: metricHost belongs to PerfTap's Graphite fork");
    check_file(unit_shared_file("perftap/pr16/App.config"), false,
               "App.config:10: a host in appSettings");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(the_content_tells_the_kind),
        TEST_IN_FOLDER(other_files_are_called_what_they_are),
        TEST_IN_FOLDER(a_syntax_error_leaves_nothing_behind),
        TEST_IN_FOLDER(only_yaml_may_be_empty),
        TEST_IN_FOLDER(the_configs_of_perftaps_releases_say_the_same),
        TEST_IN_FOLDER(the_configs_of_its_forks_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
