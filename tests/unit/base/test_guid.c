#include "base/compiler.h"
#include "base/guid.h"
#include "support/unit.h"

#define WRITTEN "7dd42a49-5329-4832-8dfd-43d979153a88"

static const struct guid known = {0x7dd42a49, 0x5329, 0x4832, 0x8dfd43d979153a88};

TEST(it_is_stored_half_in_little_endian)
{
    struct cursor cursor = {bytes_from_text(
        TEXT_OF("\x49\x2a\xd4\x7d\x29\x53\x32\x48\x8d\xfd\x43\xd9\x79\x15\x3a\x88"))};

    assert_true(guid_equal(guid_take(&cursor), known));
    assert_string_equal(guid_text(known).string, WRITTEN);
}

TEST(it_is_read_in_either_case_with_or_without_braces)
{
    static const char *const right[] = {WRITTEN, "{7DD42A49-5329-4832-8DFD-43D979153A88}"};
    static const char *const wrong[] = {"", "{" WRITTEN, WRITTEN "0",
                                        "7dd42a49-5329-4832-8dfd-43d979153a8g"};
    struct guid guid;

    for (size_t i = 0; i < COUNT_OF(right); i++)
        assert_true(guid_parse(text_from(right[i]), &guid) && guid_equal(guid, known));
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(guid_parse(text_from(wrong[i]), &guid));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_stored_half_in_little_endian),
        cmocka_unit_test(it_is_read_in_either_case_with_or_without_braces),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
