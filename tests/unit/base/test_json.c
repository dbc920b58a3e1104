#include "base/json.h"
#include "support/unit.h"

TEST(any_bytes_make_one_valid_string)
{
    struct buffer out = {.limit = 100};

    json_add_string(&out, TEXT_OF("\"\\\n\0é\xFF"));
    assert_text(buffer_text(&out), "\"\\\"\\\\\\u000a\\u0000é\xEF\xBF\xBD\"");
    buffer_release(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_make_one_valid_string),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
