#include "sinks/delivery/spool_key.h"
#include "support/unit.h"

/* Of one of two outputs that are named "out", or of the only one if `second` is NULL. */
static uint64_t key_of(const char *first, const char *second, size_t index)
{
    const struct setting entries[] = {{SETTING_TEXT, "send", first},
                                      {SETTING_TEXT, "send", second}};
    const struct sink_plan plans[] = {{.name = "out", .entry = &entries[0]},
                                      {.name = "out", .entry = &entries[1]}};

    return spool_key(plans, second ? 2 : 1, index);
}

TEST(an_output_with_a_name_of_its_own_keeps_its_key_whatever_its_options)
{
    assert_int_equal(key_of("x://h?prefix=a", NULL, 0), key_of("x://u:p@h?tags=true", NULL, 0));
}

TEST(namesakes_keep_their_keys_in_any_order_and_with_other_credentials)
{
    uint64_t red = key_of("x://u:old@h?prefix=red&token=old", "x://h?prefix=blue", 0);

    assert_int_equal(key_of("x://h?prefix=blue", "x://u:new@h?token=new&prefix=red", 1), red);
    assert_int_not_equal(key_of("x://h?prefix=blue", "x://h?prefix=red", 0), red);
}

TEST(so_do_those_whose_options_follow_a_hash_sign)
{
    const char *blue = "http://h/#headers=X-Org=blue";
    uint64_t red = key_of("http://h/#headers=X-Org=red,Authorization=old", blue, 0);

    assert_int_equal(key_of(blue, "http://h/#headers=Authorization=new,X-Org=red", 1), red);
    assert_int_not_equal(key_of(blue, "http://h/#headers=X-Org=red", 0), red);
    assert_int_equal(key_of("http://h/?db=a#token=old", blue, 0),
                     key_of("http://h/?db=a#token=new", blue, 0));
}

TEST(even_twins_have_a_key_each)
{
    assert_int_not_equal(key_of("x://h", "x://h", 0), key_of("x://h", "x://h", 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_output_with_a_name_of_its_own_keeps_its_key_whatever_its_options),
        cmocka_unit_test(namesakes_keep_their_keys_in_any_order_and_with_other_credentials),
        cmocka_unit_test(so_do_those_whose_options_follow_a_hash_sign),
        cmocka_unit_test(even_twins_have_a_key_each),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
