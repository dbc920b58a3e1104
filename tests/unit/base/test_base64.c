#include "base/base64.h"
#include "support/unit.h"

TEST(pads_each_length_and_takes_any_byte)
{
    static const char *const cases[][2] = {
        {"", ""},        {"f", "Zg=="},        {"fo", "Zm8="},
        {"foo", "Zm9v"}, {"foob", "Zm9vYg=="}, {"\xFB\xFF\xBF", "+/+/"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer out = {.limit = 100};

        base64_add(&out, text_from(cases[i][0]));
        assert_text(buffer_text(&out), cases[i][1]);
        buffer_release(&out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pads_each_length_and_takes_any_byte),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
