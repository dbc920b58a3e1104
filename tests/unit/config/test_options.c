#include "config/options.h"

#include "config/yaml_file.h"
#include "support/config_rig.h"

struct values {
    const char *text, *name;
    bool flag;
    uint64_t count, duration, size;
    int choice;
    const struct setting *list, *map;
};

static const char *const colours[] = {"red", "green", "blue", NULL};

static const struct option_def options[] = {
    {"text", OPTION_TEXT, offsetof(struct values, text), .max = 3},
    {"name", OPTION_NAME, offsetof(struct values, name)},
    {"flag", OPTION_FLAG, offsetof(struct values, flag)},
    {"count", OPTION_COUNT, offsetof(struct values, count), 1, 10},
    {"duration", OPTION_DURATION, offsetof(struct values, duration), 100, 60000},
    {"size", OPTION_SIZE, offsetof(struct values, size), 1024, 1 << 20},
    {"choice", OPTION_CHOICE, offsetof(struct values, choice), .choices = colours},
    {"list", OPTION_LIST, offsetof(struct values, list)},
    {"map", OPTION_MAP, offsetof(struct values, map)},
    {0},
};

static struct settings *read_yaml(const char *yaml, struct values *values)
{
    struct settings *settings = settings_new();

    assert_true(yaml_file_load(settings, "f", text_from(yaml)));
    bool is_right =
        options_read(settings, settings_root(settings), &(struct option_group){options, values}, 1);
    assert_int_equal(is_right, settings_mistake_count(settings) == 0);
    return settings;
}

static void check_mistakes(const char *yaml, const char *expected)
{
    struct settings *settings = read_yaml(yaml, &(struct values){0});

    assert_string_equal(config_rig_remarks(settings), expected);
    settings_free(settings);
}

TEST(each_kind_fills_its_field)
{
    struct values values = {0};
    struct settings *settings = read_yaml("{text: '', NAME: n, flag: Yes, count: 10, duration: 2s, "
                                          "size: 4KB, choice: BLUE, list: [a, b], map: {k: v}}",
                                          &values);

    assert_string_equal(values.text, "");
    assert_string_equal(values.name, "n");
    assert_true(values.flag);
    assert_int_equal(values.count, 10);
    assert_int_equal(values.duration, 2000);
    assert_int_equal(values.size, 4096);
    assert_int_equal(values.choice, 2);
    assert_string_equal(values.list->next->text, "b");
    assert_string_equal(config_rig_tree(values.map), "{k: v}");
    settings_free(settings);
}

TEST(a_lone_value_is_a_list_of_one_and_other_fields_keep_their_defaults)
{
    struct values values = {.count = 7, .size = 9};
    struct settings *settings = read_yaml("list: a\ncount: 11", &values);

    assert_string_equal(values.list->text, "a");
    assert_null(values.list->next);
    assert_int_equal(values.count, 7);
    assert_int_equal(values.size, 9);
    settings_free(settings);
}

TEST(a_wrong_value_is_told_what_would_be_right)
{
    check_mistakes("text: four", "f:1: text: expected at most 3 bytes, found 'four'");
    check_mistakes("name:", "f:1: name: expected some text, found nothing");
    check_mistakes("flag: [a]", "f:1: flag: expected true or false, found a list");
    check_mistakes("count: -1", "f:1: count: expected a whole number from 1 to 10, found '-1'");
    check_mistakes("duration: 2m",
                   "f:1: duration: expected a duration from 100ms to 1m, found '2m'");
    check_mistakes("size: {a: b}", "f:1: size: expected a size from 1KB to 1MB (4096, 64KB, 256MB "
                                   "or 1GB), found keys");
    check_mistakes("choice: x", "f:1: choice: expected red, green or blue, found 'x'");
    check_mistakes("map: x", "f:1: map: expected keys with their values, found 'x'");
}

TEST(unknown_and_repeated_keys_are_all_named)
{
    check_mistakes("cuont: 1\nflag: on\nFlag: off\nzzz: 1",
                   "f:1: unknown key 'cuont'; did you mean 'count'?\n"
                   "f:3: Flag: given twice; keep one\n"
                   "f:4: unknown key 'zzz'; the keys here are text, name, flag, count, duration, "
                   "size, choice, list, map");
}

TEST(a_flag_is_not_named_twice)
{
    struct settings *settings = settings_new();
    struct setting *root = settings_root(settings);

    settings_add_text(settings, root, TEXT_OF("count"), TEXT_OF("0"), (struct origin){"--count"});
    assert_false(
        options_read(settings, root, &(struct option_group){options, &(struct values){0}}, 1));
    assert_string_equal(config_rig_remarks(settings),
                        "--count: expected a whole number from 1 to 10, found '0'");
    settings_free(settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_fills_its_field),
        cmocka_unit_test(a_lone_value_is_a_list_of_one_and_other_fields_keep_their_defaults),
        cmocka_unit_test(a_wrong_value_is_told_what_would_be_right),
        cmocka_unit_test(unknown_and_repeated_keys_are_all_named),
        cmocka_unit_test(a_flag_is_not_named_twice),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
