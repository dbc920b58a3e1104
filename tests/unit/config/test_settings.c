#include "config/settings.h"

#include "support/config_rig.h"

static const struct origin line_3 = {"a.yaml", 3};

/* {send: [x, TEXT], host: h} */
static struct settings *sample(const char *text, struct origin origin)
{
    struct settings *settings = settings_new();
    struct setting *root = settings_root(settings);
    struct setting *list =
        settings_add_group(settings, root, TEXT_OF("send"), SETTING_LIST, origin);

    settings_add_text(settings, list, TEXT_OF("ignored"), TEXT_OF("x"), origin);
    if (text)
        settings_add_text(settings, list, TEXT_OF(""), text_from(text), origin);
    settings_add_text(settings, root, TEXT_OF("host"), TEXT_OF("h"), origin);
    return settings;
}

TEST(keys_are_found_in_any_letter_case_and_items_have_their_lists_key)
{
    struct settings *settings = sample("y", line_3);
    struct setting *root = settings_root(settings);

    assert_string_equal(config_rig_tree(root), "{send: [x, y], host: h}");
    assert_string_equal(setting_find(root, "SEND")->first->key, "send");
    assert_null(setting_find(root, "hos"));
    assert_null(setting_find(root->first, "send"));
    assert_null(setting_find(NULL, "send"));
    assert_null(settings_add_text(settings, NULL, TEXT_OF("a"), TEXT_OF("b"), line_3));
    settings_free(settings);
}

TEST(a_map_can_be_added_to_after_a_removal)
{
    struct settings *settings = sample("y", line_3);
    struct setting *root = settings_root(settings);

    setting_remove(root, "host");
    setting_remove(root, "absent");
    settings_add_text(settings, root, TEXT_OF("a"), TEXT_OF("1"), line_3);
    assert_string_equal(config_rig_tree(root), "{send: [x, y], a: 1}");
    setting_remove(root, "send");
    setting_remove(root, "a");
    settings_add_text(settings, root, TEXT_OF("b"), TEXT_OF("2"), line_3);
    assert_string_equal(config_rig_tree(root), "{b: 2}");
    settings_free(settings);
}

static bool equals_sample(const char *text)
{
    struct settings *one = sample("y", line_3);
    struct settings *other = sample(text, (struct origin){"--to"});
    bool is_equal = setting_equal(settings_root(one), settings_root(other));

    settings_free(one);
    settings_free(other);
    return is_equal;
}

TEST(equality_is_of_content_not_origin)
{
    assert_true(equals_sample("y"));
    assert_false(equals_sample("z"));
    assert_false(equals_sample(NULL));
}

TEST(remarks_start_with_as_much_origin_as_there_is)
{
    struct settings *settings = settings_new();

    settings_mistake(settings, line_3, "one");
    settings_warning(settings, (struct origin){"--to"}, "two");
    settings_mistake(settings, (struct origin){""}, "three");
    assert_string_equal(config_rig_remarks(settings), "a.yaml:3: one\nwarning: --to: two\nthree");
    assert_int_equal(settings_mistake_count(settings), 2);
    settings_free(settings);
}

TEST(a_remark_stays_one_line_of_utf8)
{
    struct settings *settings = settings_new();

    settings_mistake(settings, line_3, "found '%s%.1s'", "a\nb\033", "ü");
    assert_string_equal(config_rig_remarks(settings), "a.yaml:3: found 'a?b?\uFFFD'");
    settings_free(settings);
}

TEST(mistakes_past_the_limit_are_only_counted)
{
    struct settings *settings = settings_new();
    size_t kept = 0;

    for (int i = 0; i < SETTINGS_MAX_REMARKS + 5; i++)
        settings_mistake(settings, line_3, "wrong");
    for (const struct remark *remark = settings_remarks(settings); remark; remark = remark->next)
        kept++;
    assert_int_equal(kept, SETTINGS_MAX_REMARKS);
    assert_int_equal(settings_mistake_count(settings), SETTINGS_MAX_REMARKS + 5);
    settings_free(settings);
}

TEST(passing_the_memory_limit_is_one_mistake)
{
    struct settings *settings = settings_new();

    assert_null(settings_allocate(settings, SETTINGS_MAX_BYTES));
    assert_null(settings_allocate(settings, SIZE_MAX));
    assert_string_equal(config_rig_remarks(settings),
                        "the settings take more than the limit of 64MB");
    settings_free(settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_are_found_in_any_letter_case_and_items_have_their_lists_key),
        cmocka_unit_test(a_map_can_be_added_to_after_a_removal),
        cmocka_unit_test(equality_is_of_content_not_origin),
        cmocka_unit_test(remarks_start_with_as_much_origin_as_there_is),
        cmocka_unit_test(a_remark_stays_one_line_of_utf8),
        cmocka_unit_test(mistakes_past_the_limit_are_only_counted),
        cmocka_unit_test(passing_the_memory_limit_is_one_mistake),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
