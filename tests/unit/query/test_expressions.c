#include "query/literal.h"
#include "support/trial.h"
#include "support/unit.h"

#include <stdio.h>

static void check(const char *expression, const char *expected)
{
    char text[300];
    struct trial trial;

    snprintf(text, sizeof text, "tcp | count | project %s", expression);
    trial_open(&trial, text, (struct query_options){0}, (struct query_limits){0});
    trial_end(&trial, expected);
}

TEST(longs_divide_as_integers_and_wrap_around)
{
    check("7 / 2, -7 / 2, 7 / 2.0, 1 / 0, 1 % 0", "3,-3,3.5,null,null");
    check("-14 % 12, 14 % -12, -1.5 % 1", "10,2,0.5");
    check("1.0 / 0, -1.0 / 0, 0.0 / 0", "Infinity,-Infinity,NaN");
    check("9223372036854775807 + 1", "-9223372036854775808");
    check("long(-9223372036854775808) / -1, long(-9223372036854775808) % -1",
          "-9223372036854775808,0");
}

TEST(operators_bind_as_in_kql)
{
    check("1 + 2 * 3, (1 + 2) * 3, 10 - 3 - 2, 8 / 2 / 2, - -1", "7,9,5,2,1");
    check("true or true and false, 1 < 2 == true, \"ab\" has \"ab\" == true", "true,true,true");
}

TEST(numbers_have_all_their_forms)
{
    check("0x1F, 1e3, 1.5e-1, 1., 0x1e+1, real(-inf), int(3)", "31,1000.0,0.15,1.0,31,-Infinity,3");
}

TEST(null_spreads_but_equality_knows_it)
{
    check("long(null) + 1, long(null) < 1, not(bool(null))", "null,null,null");
    check("long(null) == 1, long(null) != 1, long(null) == long(null)", "false,true,null");
    check("bool(null) and false, bool(null) and true, bool(null) or true, bool(null) or false",
          "false,null,true,null");
    check("long(null) in (1, 2), long(null) !in (1, 2)", "false,true");
    check("isnull(\"\"), isempty(\"\"), isempty(long(null)), isnotnull(0), isnotempty(\"a\")",
          "false,true,true,true,true");
    check("coalesce(long(null), 2), coalesce(\"\", \"b\"), coalesce(long(null), 1, 2.5)",
          "2,b,1.0");
    check("real(nan) == real(nan), real(nan) != 1, real(nan) < 1, isnan(0.0 / 0), isfinite(1)",
          "false,true,false,true,true");
}

TEST(choices_share_one_type)
{
    check("iff(true, 1, 2.5), iff(bool(null), \"a\", \"b\"), case(false, 1, true, 2, 3), "
          "case(false, 1, 3)",
          "1.0,b,2,3");
    check("min_of(3, long(null), 2), max_of(1, 2.5)", "2,2.5");
}

TEST(ranges_include_their_ends)
{
    check("1 between (1..2), 2 between (1 .. 2), 3 between (1 .. 2), 3 !between (1 .. 2)",
          "true,true,false,true");
    check("now() between (ago(1m) .. 1m), now() between (ago(1m) .. 59s)", "true,false");
}

TEST(strings_have_all_their_forms)
{
    check("\"a\\\"b\", 'a\\'b', \"a\\tb\" == 'a\\u0009b', \"\\\\\"", "a\"b,a'b,true,\\");
    check("@\"\\Memory\\n\", @'it''s', h\"x\", H@'\\y'", "\\Memory\\n,it's,x,\\y");
    check("```a\"'\\n```, \"a\" 'b' @\"c\", \"//\" // a comment", "a\"'\\n,abc,//");
}

TEST(only_equality_and_the_cs_forms_mind_case)
{
    check("\"É\" == \"é\", \"É\" =~ \"é\", \"a\" !~ \"A\", \"a\" in (\"A\"), \"a\" in~ (\"b\", "
          "\"A\"), \"a\" !in~ (\"A\")",
          "false,true,false,false,true,false");
    check("\"Heap Size\" contains \"p s\", \"Heap\" contains_cs \"h\", \"a\" !contains \"b\", \"\" "
          "contains \"\"",
          "true,false,true,true");
    check("\"abc\" startswith \"AB\", \"abc\" startswith \"b\", \"abab\" endswith \"AB\", \"abc\" "
          "!endswith \"b\"",
          "true,false,true,true");
}

TEST(has_finds_whole_terms)
{
    check("\"North America\" has \"america\", \"North America\" has \"amer\", \"a_b\" has \"b\", "
          "\"naïve\" has \"na\"",
          "true,false,true,false");
    check("\"10.0.0.12\" has \"10.0.0.1\", \"x 10.0.0.1:80\" has \"10.0.0.1\", \"aa a\" has \"a\", "
          "\"a-b\" has \"-\"",
          "false,true,true,true");
    check("\"North America\" hasprefix \"ame\", \"North\" hassuffix \"nor\", \"a b\" has_any "
          "(\"c\", \"B\")",
          "true,false,true");
}

TEST(strings_count_characters)
{
    check("strcat(\"a\", 1, 2.5, long(null), true), strlen(\"né\"), tolower(\"ÀB\"), "
          "toupper(\"àяb1\")",
          "a12.5true,2,àb,ÀЯB1");
    check("substring(\"naïve\", 2, 2), substring(\"abc\", -2), substring(\"abc\", 9), "
          "indexof(\"naïve\", \"v\"), indexof(\"a\", \"b\")",
          "ïv,bc,,3,-1");
}

TEST(times_have_all_their_forms)
{
    check("1.5h, 2days, 100ms, 1tick, time(1.02:03:04.5), timespan(2), -90s",
          "01:30:00,2.00:00:00,00:00:00.1000000,00:00:00.0000001,1.02:03:04.5000000,2.00:00:00,-00:"
          "01:30");
    check("datetime(1970-01-02), datetime(1970-01-01 00:01), "
          "datetime(\"1970-01-01T02:00:01.5+02:00\"), datetime(null)",
          "86400s,60s,1.5s,null");
    check("tostring(datetime(2026-01-05T10:00:01.1234567Z))", "2026-01-05T10:00:01.1234567Z");
}

TEST(times_can_be_computed_with)
{
    check("now(), ago(1m), now(1s), now() - ago(1h), 1h / 30m, 2 * 1m, 1m / 4, 1m * 0.5",
          "1000s,940s,1001s,01:00:00,2.0,00:02:00,00:00:15,00:00:30");
    check("now() + 106750d + 106750d, 100000d * 2, now() % 1m", "null,null,00:00:40");
}

TEST(bins_round_down_and_weeks_start_on_monday)
{
    check("bin(7, 5), bin(-1, 5), bin(4.5, 2), bin(1, 0), bin(now(), 1m), bin(90s, 1m)",
          "5,-5,4.0,null,960s,00:01:00");
    check("bin(datetime(2026-01-08), 7d) == datetime(2026-01-05)", "true");
}

TEST(numbers_can_be_rounded)
{
    check("round(2.5), round(-2.5), round(2.346, 2), round(7), round(1250, -2), ceiling(1.2)",
          "3.0,-3.0,2.35,7,1300,2.0");
    check("abs(-2), abs(-1.5), abs(-1s), sqrt(9), log10(100), log2(8), log(exp(0)), pow(2, 3)",
          "2,1.5,00:00:01,3.0,2.0,3.0,0.0,8.0");
}

TEST(conversions_give_null_for_what_does_not_fit)
{
    check("tolong(\"12\"), tolong(-2.9), tolong(\"x\"), tolong(1e30), toint(3000000000), "
          "todouble(\" 1.5 \")",
          "12,-2,null,null,null,1.5");
    assert_int_equal(literal_number(TEXT_OF("1\0x")).type, VALUE_NULL); /* an event's string */
    check("tobool(\"TRUE\"), tobool(0), tobool(\"maybe\"), tostring(long(null)), tolong(1s)",
          "true,false,null,,10000000");
    check("todatetime(\"1970-01-01T00:00:05Z\"), todatetime(\"1970-02-30\"), "
          "todatetime(tolong(now())), totimespan(\"00:01:00\")",
          "5s,null,1000s,00:01:00");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(longs_divide_as_integers_and_wrap_around),
        cmocka_unit_test(operators_bind_as_in_kql),
        cmocka_unit_test(numbers_have_all_their_forms),
        cmocka_unit_test(null_spreads_but_equality_knows_it),
        cmocka_unit_test(choices_share_one_type),
        cmocka_unit_test(ranges_include_their_ends),
        cmocka_unit_test(strings_have_all_their_forms),
        cmocka_unit_test(only_equality_and_the_cs_forms_mind_case),
        cmocka_unit_test(has_finds_whole_terms),
        cmocka_unit_test(strings_count_characters),
        cmocka_unit_test(times_have_all_their_forms),
        cmocka_unit_test(times_can_be_computed_with),
        cmocka_unit_test(bins_round_down_and_weeks_start_on_monday),
        cmocka_unit_test(numbers_can_be_rounded),
        cmocka_unit_test(conversions_give_null_for_what_does_not_fit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
