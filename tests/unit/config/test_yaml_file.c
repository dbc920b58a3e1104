#include "config/yaml_file.h"

#include "support/config_rig.h"

#include <string.h>

static void check_tree(const char *yaml, const char *expected)
{
    struct settings *settings = settings_new();

    assert_true(yaml_file_load(settings, "f", text_from(yaml)));
    assert_string_equal(config_rig_remarks(settings), "");
    assert_string_equal(config_rig_tree(settings_root(settings)), expected);
    settings_free(settings);
}

static void check_mistake(const char *yaml, const char *origin, const char *part)
{
    struct settings *settings = settings_new();

    yaml_file_load(settings, "f", text_from(yaml));
    assert_contains(config_rig_remarks(settings), part);
    assert_text(text_head(text_from(config_rig_remarks(settings)), strlen(origin)), origin);
    assert_int_equal(settings_mistake_count(settings), 1);
    settings_free(settings);
}

TEST(values_stay_text_and_null_is_empty)
{
    check_tree("a: 00:00:05\nb: [no, '~', ~]\nc:\nd: {e: null}",
               "{a: 00:00:05, b: [no, ~, ], c: , d: {e: }}");
    check_tree("a: \\MSSQL$PROD:Locks(*)\\# of x # note\nb: \"\\\\x\\n| y\"",
               "{a: \\MSSQL$PROD:Locks(*)\\# of x, b: \\x\n| y}");
}

TEST(a_file_may_be_empty)
{
    check_tree("", "{}");
    check_tree("# nothing\n---\n", "{}");
    check_tree("---\na: 1\n---\n", "{a: 1}");
}

TEST(an_entry_has_the_line_of_its_key)
{
    struct settings *settings = settings_new();

    assert_true(yaml_file_load(settings, "f", TEXT_OF("# ü\na:\n\n  - x\n  - k:\n      v\n")));
    const struct setting *list = settings_root(settings)->first;
    assert_int_equal(list->origin.line, 2);
    assert_int_equal(list->first->origin.line, 4);
    assert_int_equal(list->last->first->origin.line, 5);
    settings_free(settings);
}

TEST(aliases_are_copies_and_a_maps_own_keys_win_a_merge)
{
    check_tree("a: &x [1, {k: v}]\nb: *x", "{a: [1, {k: v}], b: [1, {k: v}]}");
    check_tree("a: &x {p: 1, q: 1}\nb: {<<: [*x, {q: 2, r: 2}], p: 3}",
               "{a: {p: 1, q: 1}, b: {p: 3, q: 1, r: 2}}");
    check_mistake("a: &x [*x]", "f:1:", "starts with * refers to no anchor");
    check_mistake("a: 1\n<<: b", "f:2:", "expected keys to merge");
}

TEST(syntax_errors_come_with_advice)
{
    check_mistake("a:\n  - \"\\Memory\\Available MBytes\"", "f:2:", "use 'single quotes'");
    check_mistake("a: \"C:\\Users\"", "f:1:", "use 'single quotes'");
    check_mistake("a:\n\t- x", "f:2:", "indent with spaces, not tabs");
    check_mistake("a: 1\n\tb: 2", "f:2:", "indent with spaces, not tabs");
    check_mistake("a: \\Disk(0 C: D:)\\x", "f:1:", "a value that holds ': '");
    check_mistake("a: % x", "f:1:", "put the value in 'single quotes'");
    check_mistake("a: 'x\nb: 1\nc: 2\n", "f:1:", "close the quotes");
    check_mistake("a: 1\nb\n\nc: 2\n", "f:2:", "each key ends in ': '");
    check_mistake("a: {b: ${X}}", "f:1:", "a value that holds ${");
    check_mistake("a: 1\nb: \x7F", "f:2:", "control characters");
}

TEST(valid_yaml_that_would_be_misread_is_a_mistake)
{
    check_mistake("a: \"\\Network Interface(*)\\bytes total/sec\"", "f:1: a:", "starts an escape");
    check_mistake("a: \"logs\\new.log\"", "f:1: a:", "starts an escape");
    check_mistake("a: \"x\\0y\"", "f:1: a:", "starts an escape");
    check_mistake("a:\n - \\Disk(0 C: D:)\\x", "f:2:", "a colon made a key");
    check_mistake("ü: ü\na:\n - \\Locks\\Total # of Contentions", "f:3: a:", "starts a comment");
    check_mistake("a: \\Net(Adapter #2)\\x", "f:1: a:", "starts a comment");
    check_mistake("a: !secret x", "f:1: a:", "is a YAML tag");
    check_mistake("a: {{ host }}", "f:1:", "expected a key");
    check_mistake("a:\n  b: ${TACHO_UNSET}", "f:2: b:", "TACHO_UNSET is not set");
}

TEST(what_comes_along_from_a_web_page_is_named)
{
    check_mistake("a:\u00A01", "f:1:", "no-break spaces");
    check_mistake("a: 1\nb:\u00A02\nc: 3", "f:2:", "no-break spaces");
    check_mistake("a:\n\u00A0\u00A0b: 1", "f:2:", "no-break spaces");
    check_mistake("a:\n- b:\u00A01", "f:2:", "no-break spaces");
    check_mistake("```yaml\na: 1\n```", "f:1:", "remove the ``` lines");
}

TEST(a_config_is_one_document_of_keys)
{
    check_mistake("a: 1\n---\nb: 2", "f:3:", "one YAML document");
    check_mistake("- a", "f:1:", "found a list");
    check_mistake("interval=5s", "f:1:", "found other text");
}

static void check_limit(const char *start, const char *repeated, int count, const char *part)
{
    struct buffer yaml = {.limit = 1 << 20};

    buffer_add_string(&yaml, start);
    for (int i = 0; i < count; i++)
        buffer_add_string(&yaml, repeated);
    check_mistake(buffer_string(&yaml), "f:", part);
    buffer_release(&yaml);
}

TEST(every_limit_is_named)
{
    check_limit("a: ", "[", 100000, "limit of 16 levels");
    check_limit("a: &a [1]\n", "a: &a [*a]\n", 20, "limit of 16 levels");
    check_limit("a: &a 1\n", "a: &a [*a, *a, *a, *a, *a, *a, *a, *a]\n", 9, "200000 values");
    check_limit("", "a: 1\n", YAML_FILE_MAX_KEYS + 1, "limit of 256 keys");
    check_limit("a:\n", "- &x 1\n", YAML_FILE_MAX_ANCHORS + 1, "limit of 256 anchors");
    check_limit("a: ", "x", YAML_FILE_MAX_VALUE_BYTES + 1, "limit of 64KB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_stay_text_and_null_is_empty),
        cmocka_unit_test(a_file_may_be_empty),
        cmocka_unit_test(an_entry_has_the_line_of_its_key),
        cmocka_unit_test(aliases_are_copies_and_a_maps_own_keys_win_a_merge),
        cmocka_unit_test(syntax_errors_come_with_advice),
        cmocka_unit_test(valid_yaml_that_would_be_misread_is_a_mistake),
        cmocka_unit_test(what_comes_along_from_a_web_page_is_named),
        cmocka_unit_test(a_config_is_one_document_of_keys),
        cmocka_unit_test(every_limit_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
