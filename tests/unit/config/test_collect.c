#include "config/collect.h"

#include "config/yaml_file.h"
#include "support/config_rig.h"
#include "support/scratch.h"

static const char *const local_names[] = {"web01", "web01.example", NULL};

/* Each rule as "origin path interval_ms [set]" on a line, then the remarks. Frees the settings. */
static const char *outcome(struct settings *settings, struct collect collect)
{
    static struct buffer lines = {.limit = 1 << 20};
    const struct setting *entries = setting_find(settings_root(settings), "collect");
    const struct setting *exclusions = setting_find(settings_root(settings), "exclude");

    collect.entries = entries ? entries->first : NULL;
    collect.exclusions = exclusions ? exclusions->first : NULL;
    collect.interval_ms = 5000;

    struct selection *selection = collect_selection(settings, &collect);
    buffer_truncate(&lines, 0);
    for (size_t i = 0; i < selection->rule_count && i < 200; i++) {
        const struct rule *rule = &selection->rules[i];

        buffer_add_format(&lines, "%s ", rule->origin);
        path_add(&lines, rule->path, '?');
        buffer_add_format(&lines, " %u%s%s\n", (unsigned)rule->interval_ms, rule->set ? " " : "",
                          rule->set ? rule->set : "");
    }
    buffer_add_string(&lines, config_rig_remarks(settings));
    selection_release(selection);
    settings_free(settings);
    return buffer_string(&lines);
}

static const char *from_yaml(const char *yaml)
{
    struct settings *settings = settings_new();

    assert_true(yaml_file_load(settings, "etc/f", text_from(yaml)));
    return outcome(settings, (struct collect){.default_set = "system", .local_names = local_names});
}

static const char *from_flag(const char *flag, const char *key, const char *value)
{
    struct settings *settings = settings_new();
    struct origin origin = {flag};
    struct setting *list = settings_add_group(settings, settings_root(settings), TEXT_OF("collect"),
                                              SETTING_LIST, origin);

    settings_add_text(settings,
                      settings_add_group(settings, list, TEXT_OF(""), SETTING_MAP, origin),
                      text_from(key), text_from(value), origin);
    return outcome(settings, (struct collect){0});
}

TEST(each_path_has_its_interval_and_line)
{
    scratch_write("etc/my.counters", TEXT_OF("# mine\r\n\\E\\f\r\n"));
    assert_string_equal(from_yaml("collect:\n- \\A\\b\n- interval: 1s\n  path: \\C(*)\\d\n"
                                  "- {file: my.counters, interval: 1m}\nexclude: [\\C(x)\\*]"),
                        "etc/f:2 \\A\\b 5000\netc/f:4 \\C(*)\\d 1000\n"
                        "etc/my.counters:2 \\E\\f 60000\netc/f:6 \\C(x)\\* 0\n");
}

TEST(without_entries_the_default_set_or_everything_is_selected)
{
    assert_contains(from_yaml(""),
                    "system.counters:5 \\Processor(*)\\% Processor Time 5000 system");
    assert_string_equal(outcome(settings_new(), (struct collect){0}), " \\*\\* 5000\n");
}

TEST(the_default_does_not_stand_in_for_entries_that_were_wrong)
{
    assert_string_equal(from_yaml("collect: ${TACHO_UNSET}"),
                        "etc/f:1: collect: the environment variable TACHO_UNSET is not set");
}

TEST(a_set_is_built_in_or_else_a_file)
{
    scratch_write("process", TEXT_OF("\\A\\b"));
    scratch_write("mine", TEXT_OF("\\C\\d"));
    assert_contains(from_flag("--set", "set", "PROCESS"), "\\Working Set 5000 process\n");
    assert_string_equal(from_flag("--set", "set", "mine"), "mine:1 \\C\\d 5000\n");
    assert_contains(from_flag("--set", "set", "sytem"),
                    "--set: 'sytem' is neither a built-in set nor a file; did you mean 'system'? "
                    "The sets are aspnet, ");
}

TEST(a_file_beside_the_config_goes_before_the_working_directorys)
{
    scratch_write("a", TEXT_OF("\\Working\\x"));
    assert_contains(from_yaml("collect: [file: a]"), "\\Working\\x");
    scratch_write("etc/a", TEXT_OF("\\Beside\\x"));
    assert_string_equal(from_yaml("collect: [file: a]"), "etc/a:1 \\Beside\\x 5000\n");
    assert_contains(from_yaml("collect: [file: b]"), "etc/f:1: cannot find the file 'b' beside");
}

TEST(a_missing_definition_of_perftaps_is_the_built_in_set)
{
    static const char absolute[] = "collect:\n- file: C:\\Old\\CounterDefinitions\\dotnet.counters";

    assert_contains(from_yaml("collect: [file: counterdefinitions\\\\AspNet.Counters]"),
                    "aspnet\n");
    assert_contains(from_yaml(absolute), "5000 dotnet\n");
    assert_contains(from_yaml("collect: [file: CounterDefinitions/x.counters]"), "cannot find");
    assert_contains(from_yaml("collect: [file: other/dotnet.counters]"), "cannot find");
    scratch_write("etc/CounterDefinitions/dotnet.counters", TEXT_OF("\\Edited\\x"));
    assert_contains(from_yaml(absolute), "dotnet.counters:1 \\Edited\\x 5000\n");
}

TEST(a_wrong_line_costs_only_itself)
{
    scratch_write("a", TEXT_OF("Memory\n\\A\\b|my.name\n\\C\\d"));

    const char *lines = from_flag("--set", "set", "a");
    assert_contains(lines, "a:3 \\C\\d 5000\na:1: 'Memory' is no counter path");
    assert_contains(lines, "a:2: '|my.name' renames the counter");
}

TEST(a_file_without_paths_gets_a_warning)
{
    scratch_write("a", TEXT_OF("# none"));
    assert_string_equal(from_flag("--set", "set", "a"), "warning: a: it names no counters");
}

TEST(only_this_machines_names_are_dropped)
{
    assert_string_equal(from_yaml("collect: [\\\\WEB01\\A\\b, \\\\.\\C\\d, \\\\localhost\\E\\f]"),
                        "etc/f:1 \\A\\b 5000\netc/f:1 \\C\\d 5000\netc/f:1 \\E\\f 5000\n");
    assert_contains(from_yaml("collect: [\\\\db\\A\\b]"), "etc/f:1: \\\\db is another machine");
    assert_string_equal(from_flag("-c", "path", "\\\\db\\A\\b"), "-c \\\\db\\A\\b 5000\n");
}

TEST(an_item_names_exactly_one_thing)
{
    assert_contains(from_yaml("collect: [{set: a, path: b}]"), "exactly one of the keys");
    assert_contains(from_yaml("collect: [interval: 1s]"), "exactly one of the keys");
    assert_contains(from_yaml("collect: [[a]]"), "exactly one of the keys");
    assert_contains(from_yaml("collect: [system]"), "select it with 'set: system'");
    assert_contains(from_yaml("collect: [{set: system, interval: 99ms}]"), "from 100ms to 7d");
    assert_contains(from_yaml("exclude: [set: system]"), "unknown key 'set'");
}

TEST(too_many_paths_are_one_mistake)
{
    struct buffer content = {.limit = 1 << 20};

    for (int i = 0; i < SELECTION_MAX_RULES + 2; i++)
        buffer_add_string(&content, "\\A\\b\n");
    scratch_write("a", buffer_text(&content));
    buffer_release(&content);

    struct text lines = text_from(from_flag("--set", "set", "a"));
    assert_true(text_strip_suffix(&lines, "5000\na:100001: more than the limit of 100000 paths"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(each_path_has_its_interval_and_line),
        TEST_IN_FOLDER(without_entries_the_default_set_or_everything_is_selected),
        TEST_IN_FOLDER(the_default_does_not_stand_in_for_entries_that_were_wrong),
        TEST_IN_FOLDER(a_set_is_built_in_or_else_a_file),
        TEST_IN_FOLDER(a_file_beside_the_config_goes_before_the_working_directorys),
        TEST_IN_FOLDER(a_missing_definition_of_perftaps_is_the_built_in_set),
        TEST_IN_FOLDER(a_wrong_line_costs_only_itself),
        TEST_IN_FOLDER(a_file_without_paths_gets_a_warning),
        TEST_IN_FOLDER(only_this_machines_names_are_dropped),
        TEST_IN_FOLDER(an_item_names_exactly_one_thing),
        TEST_IN_FOLDER(too_many_paths_are_one_mistake),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
