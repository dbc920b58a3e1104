#include "config/yaml_file.h"
#include "config/yaml_writer.h"
#include "support/config_rig.h"

static void assert_reads_back(struct settings *settings)
{
    struct settings *copy = settings_new();
    struct buffer yaml = {.limit = 1000};
    struct error err;

    assert_true(yaml_writer_add(&yaml, settings_root(settings), &err));
    yaml_file_load(copy, "copy.yaml", buffer_text(&yaml));
    assert_string_equal(config_rig_remarks(copy), "");
    assert_true(setting_equal(settings_root(settings), settings_root(copy)));
    buffer_release(&yaml);
    settings_free(copy);
    settings_free(settings);
}

static struct settings *settings_with(const char *key, const char *text)
{
    struct settings *settings = settings_new();

    settings_add_text(settings, settings_root(settings), text_from(key), text_from(text),
                      (struct origin){""});
    return settings;
}

TEST(any_text_reads_back_as_key_and_as_value)
{
    static const char *const texts[] = {
        "null",      "~",     "it's",    "''",   "a: b #c",      " a ",
        "C:\\new\\", "\"a\"", "${HOME}", "$${a", "$$${",         "*a &b",
        "[a, {b]",   "!a",    "- a",     "%a",   "\xEF\xBF\xBD",
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_reads_back(settings_with(texts[i], texts[i]));
    assert_reads_back(settings_with("empty", ""));
}

TEST(groups_read_back_at_any_depth)
{
    struct settings *settings = settings_new();

    assert_true(yaml_file_load(
        settings, "a.yaml",
        TEXT_OF("{a: [b, {c: d, e: {f: g}, h: [i]}, [j, [k]], [], {}], l: {m: []}, n: {}}")));
    assert_reads_back(settings);
}

TEST(what_would_not_read_back_is_refused)
{
    static const char *const cases[][2] = {
        {"a\nb", "control character"},
        {"\xE9", "not UTF-8"},
        {"\xEF\xBF\xBF", "not UTF-8"},
        {"more than the buffer holds", "larger than the limit"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct settings *settings = settings_with("host", cases[i][0]);
        struct buffer yaml = {.limit = 20};
        struct error err;

        assert_false(yaml_writer_add(&yaml, settings_root(settings), &err));
        assert_contains(err.message, cases[i][1]);
        buffer_release(&yaml);
        settings_free(settings);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_text_reads_back_as_key_and_as_value),
        cmocka_unit_test(groups_read_back_at_any_depth),
        cmocka_unit_test(what_would_not_read_back_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
