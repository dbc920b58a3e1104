#include "support/unit.h"

#include "base/buffer.h"
#include "base/damage.h"

static void keep_line(void *context, enum log_level level, const char *message)
{
    assert_int_equal(level, LOG_LEVEL_WARNING);
    buffer_add_format(context, "%s;", message);
}

TEST(the_first_places_are_logged_and_the_rest_counted)
{
    struct buffer lines = {.limit = 4096};
    struct damage damage = {&(struct log){LOG_LEVEL_INFO, keep_line, &lines}};

    for (int i = 0; i < DAMAGE_MAX_LINES; i++) {
        damage_note(&damage, "file", "cut");
        damage_sum_up(&damage);
        assert_text(buffer_text(&lines), "file: cut;");
        buffer_truncate(&lines, 0);
    }
    for (int i = 0; i < 2; i++) {
        damage_note(&damage, "file", "cut");
        damage_sum_up(&damage);
    }
    assert_text(buffer_text(&lines), "and damage in 1 more place;and damage in 2 more places;");
    buffer_release(&lines);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_places_are_logged_and_the_rest_counted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
