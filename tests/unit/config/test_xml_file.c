#include "config/xml_file.h"

#include "support/config_rig.h"

static void check_mistake(const char *xml, const char *part)
{
    struct settings *settings = settings_new();

    assert_null(xml_file_parse(settings, "f", text_from(xml)));
    assert_contains(config_rig_remarks(settings), part);
    assert_int_equal(settings_mistake_count(settings), 1);
    settings_free(settings);
}

TEST(elements_are_maps_whatever_encoding_is_declared)
{
    struct settings *settings = settings_new();
    const struct setting *root =
        xml_file_parse(settings, "f",
                       TEXT_OF("<?xml version='1.0' encoding='windows-1252'?>\n"
                               "<a x=' ü&gt; '> <!-- no --> <b/><b>text</b></a>"));

    assert_string_equal(root->key, "a");
    assert_string_equal(config_rig_tree(root), "{x: ü>, b: {}, b: {#text: text}}");
    assert_null(settings_root(settings)->first);
    settings_free(settings);
}

TEST(an_attribute_has_its_own_line)
{
    struct settings *settings = settings_new();
    const struct setting *root =
        xml_file_parse(settings, "f", TEXT_OF("<!-- 'ü -->\n<a x=\"'\n\"\n y='\"'\n\n z=''/>"));

    assert_int_equal(setting_find(root, "x")->origin.line, 2);
    assert_int_equal(setting_find(root, "y")->origin.line, 4);
    assert_int_equal(setting_find(root, "z")->origin.line, 6);
    settings_free(settings);
}

TEST(syntax_errors_come_with_advice)
{
    check_mistake("<a>\n<b>\n</a>", "f:3: not valid XML: <b> on line 2 is not closed");
    check_mistake("<a>\n<b/>", "<a> on line 1 is not closed");
    check_mistake("<a x='R&D'/>", "write & as &amp;");
}

TEST(there_are_no_entities)
{
    check_mistake("<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>", "cannot have a DOCTYPE");
    check_mistake("<!DOCTYPE a SYSTEM 'other.dtd'><a/>", "cannot have a DOCTYPE");
}

TEST(depth_is_limited)
{
    struct buffer xml = {.limit = 1024};

    for (int i = 0; i < XML_FILE_MAX_DEPTH; i++)
        buffer_add_string(&xml, "<a>");
    buffer_add_string(&xml, "<b/>");
    check_mistake(buffer_string(&xml), "limit of 64 levels");
    buffer_release(&xml);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elements_are_maps_whatever_encoding_is_declared),
        cmocka_unit_test(an_attribute_has_its_own_line),
        cmocka_unit_test(syntax_errors_come_with_advice),
        cmocka_unit_test(there_are_no_entities),
        cmocka_unit_test(depth_is_limited),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
