#include "support/trial.h"
#include "support/unit.h"

#include <string.h>

static void tell(struct trial *trial, const struct field *fields, size_t count)
{
    trial->handler.on_event(
        trial->handler.context,
        &(struct event){0, TEXT_OF("web"), TEXT_OF("Get"), 7, -1, fields, count});
}

static void open_with_events(struct trial *trial, const char *text)
{
    const struct field first[] = {
        {TEXT_OF("status"), value_long(200)},
        {TEXT_OF("path"), value_string(TEXT_OF("/a"))},
        {TEXT_OF("bytes"), value_long(10)},
        {TEXT_OF("req.ms"), value_real(1.5)},
    };
    const struct field second[] = {
        {TEXT_OF("path"), value_string(TEXT_OF("/a"))},
        {TEXT_OF("status"), value_string(TEXT_OF("500"))},
        {TEXT_OF("bytes"), value_string(TEXT_OF("5"))},
        {TEXT_OF("odd name"), {VALUE_BOOL, .integer = 1}},
    };
    const struct field third[] = {
        {TEXT_OF("status"), value_real(200)},
        {TEXT_OF("bytes"), value_string(TEXT_OF("-"))},
        {TEXT_OF("id"), value_string(TEXT_OF("x"))},
    };

    trial_open(trial, text, (struct query_options){0}, (struct query_limits){0});
    assert_null(trial->handler.on_transfer);
    tell(trial, first, COUNT_OF(first));
    tell(trial, second, COUNT_OF(second));
    tell(trial, third, COUNT_OF(third));
}

static void check(const char *text, const char *expected)
{
    struct trial trial;

    open_with_events(&trial, text);
    trial_end(&trial, expected);
}

TEST(a_field_compares_as_what_it_is_compared_with)
{
    check("events | project status == 500, status == \"200\", status >= 500, status in (404, 500)",
          "false,true,false,false;true,false,true,true;false,true,false,false");
    check("events | project path == \"\", path != \"/a\", path startswith \"/\", isnull(path), "
          "path > 1",
          "false,false,true,false,null;false,false,true,false,null;true,true,false,true,null");
}

TEST(aggregates_take_what_is_a_number)
{
    check("events | summarize sum(bytes), avg(bytes), sum(bytes * 0.5), percentile(bytes, 0), "
          "sum(nothing)",
          "15,7.5,7.5,5,0");
    check("events | summarize count() by path", "/a,2;null,1");
    check("events | summarize count() by status", "200,2;500,1");
}

TEST(any_field_can_be_named)
{
    check("events | project req.ms, req[\"ms\"], [\"req.ms\"], id, id1 | take 1",
          "1.5,1.5,1.5,7,null");
    check("events | where [\"odd name\"] | project status", "500");
    check("events | where isnotnull(id1) | project id1", "x");
    check("events | extend a = bytes * 2, b = a + 1 | project b", "21;11;null");
}

TEST(the_fields_that_are_no_columns_come_last)
{
    check("events | take 1", "0s,web,7,Get,null,status=200 path=/a bytes=10 req.ms=1.5");
    check("events | where status == 500 | extend path = 1 | project-away bytes",
          "0s,web,7,Get,null,500,1,odd name=true");
    check("events | top 1 by path asc", "0s,web,7,Get,null,null,status=200.0 bytes=- id1=x");
}

TEST(fields_that_never_came_are_told_with_the_nearest)
{
    struct trial trial;
    struct error warning;
    size_t position = 0;

    open_with_events(&trial, "events | project staus, path, zzz, provder");
    assert_true(query_run_next_missing(trial.run, &position, &warning));
    assert_string_equal(warning.message, "no event had a field 'staus'; did you mean 'status'?");
    assert_true(query_run_next_missing(trial.run, &position, &warning));
    assert_string_equal(warning.message, "no event had a field 'zzz'");
    assert_true(query_run_next_missing(trial.run, &position, &warning));
    assert_contains(warning.message, "did you mean 'provider'?");
    assert_false(query_run_next_missing(trial.run, &position, &warning));
    trial_close(&trial);
}

TEST(texts_are_copied_and_large_ones_do_not_pile_up)
{
    static char text[100000];
    const struct field field = {TEXT_OF("a"), value_string((struct text){text, sizeof text})};
    struct trial trial;

    trial_open(&trial, "events | summarize count() by substring(a, 0, 1)",
               (struct query_options){0}, (struct query_limits){4 << 20});
    for (int i = 0; i < 300; i++) {
        memset(text, 'a' + i % 2, sizeof text);
        tell(&trial, &field, 1);
    }
    trial_end(&trial, "a,150;b,150");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_field_compares_as_what_it_is_compared_with),
        cmocka_unit_test(aggregates_take_what_is_a_number),
        cmocka_unit_test(any_field_can_be_named),
        cmocka_unit_test(the_fields_that_are_no_columns_come_last),
        cmocka_unit_test(fields_that_never_came_are_told_with_the_nearest),
        cmocka_unit_test(texts_are_copied_and_large_ones_do_not_pile_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
