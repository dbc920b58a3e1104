#include "support/unit.h"
#include "web/address.h"

#include "base/compiler.h"

TEST(short_forms_are_written_out)
{
    static const char *const forms[][2] = {
        {"9182", "127.0.0.1:9182"},  {"LocalHost:1", "127.0.0.1:1"},
        {":65535", "0.0.0.0:65535"}, {"10.0.0.7:080", "10.0.0.7:80"},
        {"[::]:9182", "[::]:9182"},
    };
    struct address address;
    struct error err;

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_true(address_parse(text_from(forms[i][0]), &address, &err));
        assert_string_equal(address.text, forms[i][1]);
    }
    assert_int_equal(address.socket.any.sa_family, AF_INET6);
}

TEST(the_error_says_which_half_is_wrong)
{
    static const char *const forms[][2] = {
        {"", "a port"},          {"0", "a port"},         {"65536", "a port"},
        {"127.0.0.1", "a port"}, {"[::1]", "a port"},     {"::1:9182", "an IP"},
        {"[::1:9182", "an IP"},  {"web01:9182", "an IP"}, {"http://127.0.0.1:9182", "an IP"},
    };
    struct address address;
    struct error err;

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_false(address_parse(text_from(forms[i][0]), &address, &err));
        assert_contains(err.message, forms[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_forms_are_written_out),
        cmocka_unit_test(the_error_says_which_half_is_wrong),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
