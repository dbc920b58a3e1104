#include "setup/registration.h"
#include "support/unit.h"

#include <stdlib.h>
#include <string.h>

static const struct tacho_counter counters[] = {
    {"Bytes", TACHO_TOTAL, "\"Raw\" bytes; a=b"},
    {"Größe", TACHO_VALUE, NULL},
};
static const struct declaration declaration = {"My App", "any", counters, COUNT_OF(counters)};

TEST(a_service_name_is_plain_and_ignores_letter_case)
{
    char name[REGISTRATION_NAME_SIZE], other[REGISTRATION_NAME_SIZE];

    /* Installed machines have this one, so it must never change. */
    tacho_registration_name("Echo Server", name);
    assert_string_equal(name, "tacho-echoserver-0df54f6f");
    tacho_registration_name("ECHO server", other);
    assert_string_equal(other, name);
    tacho_registration_name("Echo/Server", other);
    assert_string_not_equal(other, name);
    tacho_registration_name("../\"ü\" 0123456789012345678901234567890123456789 too long", name);
    assert_int_equal(strspn(name, "abcdefhot-0123456789"), strlen("tacho-") + 40 + 1 + 8);
}

TEST(a_table_has_its_fixed_form_and_reads_back)
{
    static const char expected[] = "\1My App\0\2Bytes\0\"Raw\" bytes; a=b\0\1Größe\0";
    struct tacho_counter read[SEGMENT_MAX_COUNTERS];
    struct declaration parsed;
    struct page page = {0};

    tacho_registration_add_table(&page, &declaration);
    assert_int_equal(page.size, sizeof expected);
    assert_memory_equal(page.data, expected, sizeof expected);
    assert_true(tacho_registration_parse(page.data, page.size, &parsed, read));
    assert_string_equal(parsed.object, "My App");
    assert_int_equal(parsed.count, 2);
    assert_string_equal(read[0].help, counters[0].help);
    assert_string_equal(read[1].name, "Größe");
    assert_int_equal(read[1].kind, TACHO_VALUE);
    free(page.data);
}

TEST(a_table_that_is_cut_reads_only_at_a_counters_end)
{
    struct tacho_counter read[SEGMENT_MAX_COUNTERS];
    struct declaration parsed;
    struct page page = {0};
    size_t whole = 0;

    tacho_registration_add_table(&page, &declaration);
    for (size_t size = 1; size < page.size; size++) {
        char *cut = malloc(size);

        whole += tacho_registration_parse(memcpy(cut, page.data, size), size, &parsed, read);
        free(cut);
    }
    assert_int_equal(whole, 1);
    free(page.data);
}

TEST(another_version_an_unknown_kind_and_a_systems_name_are_refused)
{
    struct tacho_counter read[SEGMENT_MAX_COUNTERS];
    struct declaration parsed;

    assert_true(tacho_registration_parse("\1Marble\0\1X\0", 12, &parsed, read));
    assert_false(tacho_registration_parse("\2Marble\0\1X\0", 12, &parsed, read));
    assert_false(tacho_registration_parse("\1Marble\0\377X\0", 12, &parsed, read));
    assert_false(tacho_registration_parse("\1Memory\0\1X\0", 12, &parsed, read));
}

TEST(lodctr_gets_a_symbol_and_texts_for_each_shown_counter_in_each_language)
{
    struct page symbols = {0}, ini = {0};

    tacho_registration_add_symbols(&symbols, &declaration);
    assert_string_equal(symbols.data, "#define TEXT0000 0\r\n#define TEXT0002 2\r\n"
                                      "#define TEXT0004 4\r\n#define TEXT0006 6\r\n");
    tacho_registration_add_ini(&ini, &declaration, &(struct languages){{"009", "007"}, 2});
    assert_contains(ini.data, "[objects]\r\nTEXT0000_009_NAME=My App\r\n");
    assert_contains(ini.data, "[languages]\r\n009=009\r\n007=007\r\n");
    assert_contains(ini.data, "TEXT0004_009_NAME=Bytes/sec\r\n"
                              "TEXT0004_009_HELP=\"\"Raw\" bytes; a=b\"\r\n");
    assert_contains(ini.data, "TEXT0006_007_NAME=Größe\r\nTEXT0006_007_HELP=Größe\r\n");
    free(ini.data);
    free(symbols.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_service_name_is_plain_and_ignores_letter_case),
        cmocka_unit_test(a_table_has_its_fixed_form_and_reads_back),
        cmocka_unit_test(a_table_that_is_cut_reads_only_at_a_counters_end),
        cmocka_unit_test(another_version_an_unknown_kind_and_a_systems_name_are_refused),
        cmocka_unit_test(lodctr_gets_a_symbol_and_texts_for_each_shown_counter_in_each_language),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
