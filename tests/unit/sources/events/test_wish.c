#include "sources/events/etw/wish.h"
#include "support/unit.h"

static struct wish wish_of(const char *text)
{
    struct text name;
    struct wish wish;
    struct error err;

    assert_true(wish_parse(text_from(text), &name, &wish, &err));
    assert_text(name, "My App");
    return wish;
}

static void assert_refused(const char *text, const char *part)
{
    struct text name;
    struct wish wish;
    struct error err;

    assert_false(wish_parse(text_from(text), &name, &wish, &err));
    assert_contains(err.message, part);
}

TEST(what_is_left_out_takes_everything)
{
    assert_true(wish_of("My App").keywords == UINT64_MAX && wish_of("My App").level == 5);
    assert_true(wish_of("My App::2").keywords == UINT64_MAX && wish_of("My App::2").level == 2);
    assert_true(wish_of("My App:0x80000000000009Ff").keywords == 0x80000000000009ff);
    assert_int_equal(wish_of(" My App : * : Warning").level, 3);
}

TEST(a_wrong_part_is_named)
{
    assert_refused(":1", "names no provider");
    assert_refused("A:ff", "such as 0x10, not 'ff'");
    assert_refused("A:0x10000000000000000", "the keywords");
    assert_refused("A:1:256", "up to 255, not '256'");
}

TEST(it_takes_graver_events_with_any_of_its_keywords_or_none)
{
    struct wish wish = wish_of("My App:6:3");

    assert_true(wish_takes(&wish, &(struct etl_record){.keywords = 3, .level = 2}));
    assert_true(wish_takes(&wish, &(struct etl_record){.level = 3}));
    assert_false(wish_takes(&wish, &(struct etl_record){.keywords = 1}));
    assert_false(wish_takes(&wish, &(struct etl_record){.level = 4}));
    assert_false(wish_takes(&wish, &(struct etl_record){.provider = {1}}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_left_out_takes_everything),
        cmocka_unit_test(a_wrong_part_is_named),
        cmocka_unit_test(it_takes_graver_events_with_any_of_its_keywords_or_none),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
