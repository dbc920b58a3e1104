#include "sinks/lines/dotted.h"
#include "support/sink_rig.h"

#include <stdlib.h>
#include <string.h>

static const struct dotted_rule tacho = {NAMES_TACHO};
static const struct dotted_rule perftap = {NAMES_PERFTAP};
static const struct dotted_rule perftap_for_carbon = {NAMES_PERFTAP, .is_for_carbon = true};

static const char *name_of_series(const struct series *series, struct dotted_rule rule)
{
    static char name[4096];
    struct buffer buffer = {.limit = sizeof name - 1};

    dotted_add(&buffer, series, rule);
    snprintf(name, sizeof name, "%s", buffer_string(&buffer));
    buffer_release(&buffer);
    return name;
}

static const char *name_of(const char *path, struct dotted_rule rule)
{
    struct made_series made;

    return name_of_series(made_series_init(&made, path, 0), rule);
}

TEST(by_default_an_instance_is_one_plain_node)
{
    static const char *const cases[][2] = {
        {"\\\\Web-01.corp\\Processor(_Total)\\% Processor Time",
         "web-01_corp.processor._total.pct_processor_time"},
        {"\\\\h\\Paging File(\\??\\C:\\pagefile.sys)\\# x",
         "h.paging_file.____c__pagefile_sys.num_x"},
        {"\\\\h\\MSSQL$A:B(Büro|[x])\\a>b", "h.mssql_a_b.b_ro__x_.a_b"},
        {"\\\\h\\o(a:1|g\nb\xff)\\c", "h.o.a_1_g_b_.c"},
        {"\\\\h\\o(\\\\)\\c", "h.o._.c"},
        {"\\o\\c", "o.c"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(name_of(cases[i][0], tacho), cases[i][1]);
}

TEST(perftap_makes_no_node_of_an_instance_that_it_misses)
{
    struct made_series made;
    const struct series *series = made_series_init(&made, "\\\\h\\Process(w3wp#1)\\c", 0);

    assert_string_equal(name_of_series(series, perftap), "h.process.w3wpnum1.c");
    made.instance.number = 1;
    assert_string_equal(name_of_series(series, perftap), "h.process_w3wpnum1_.c");
    assert_string_equal(name_of_series(series, tacho), "h.process.w3wpnum1.c");
    assert_string_equal(name_of("\\\\h\\o(\\\\srv\\share)\\c", perftap), "h.o_srv.share_.c");
}

TEST(perftap_names_lose_only_what_would_break_a_line)
{
    const char *path = "\\\\h\\o(Ä|\n\xc2\x85\xe2\x80\xa8[\xc2\xa0\xe3\x80\x80])\\c";

    assert_string_equal(name_of(path, perftap), "h.o.ä____[\xc2\xa0\xe3\x80\x80].c");
    assert_string_equal(name_of(path, perftap_for_carbon), "h.o.ä____[__].c");
}

TEST(a_prefix_keeps_its_case_and_dots_and_nothing_harmful)
{
    assert_string_equal(name_of("\\\\h\\o\\c", (struct dotted_rule){NAMES_TACHO, ".A..b.", "Z"}),
                        "A.b.h.o.c.Z");
    assert_string_equal(name_of("\\o\\c", (struct dotted_rule){NAMES_PERFTAP, "Ä:1|g\nb \\"}),
                        "Ä_1_g_b__.o.c");
}

TEST(long_nodes_are_cut_and_stay_apart)
{
    char path[1000];
    char first[1000];

    snprintf(path, sizeof path, "\\o(%0*dä%0*d)\\c", DOTTED_MAX_NODE - 10, 0, 100, 1);
    snprintf(first, sizeof first, "%.900s", name_of(path, tacho));
    assert_int_equal(strlen(first), DOTTED_MAX_NODE + strlen("o..c"));
    assert_int_equal(strlen(name_of(path, perftap)), strlen(path) - 2);
    /* The cut would go through the ä. */
    assert_int_equal(strlen(name_of(path, perftap_for_carbon)), strlen(first) - 1);

    *strchr(path, '1') = '2';
    assert_string_not_equal(name_of(path, tacho), first);
}

enum { PREFIX, PATH, PARSED_INSTANCE, VALUE, TYPE, LINE, COLUMNS };

/* False for the row that shows what PerfTap would do if PDH left the number in the name. */
static bool check_vector(const struct text row[COLUMNS])
{
    struct text parsed = row[PARSED_INSTANCE];
    struct made_series made;
    char text[PATH_MAX_SIZE];
    char expected[PATH_MAX_SIZE];

    if (text_find(parsed, '#') < parsed.size)
        return false;
    snprintf(text, sizeof text, "%.*s", TEXT_ARGS(row[PATH]));
    made_series_init(&made, text, 0);

    struct text name = made.instance.name;
    made.instance.number = text_find(name, '#') < name.size;
    made.instance.has_parent = made.instance.number == 0 && name.size > parsed.size;
    snprintf(text, sizeof text, "%.*s", TEXT_ARGS(row[TYPE]));
    made.counter.type = (uint32_t)strtoul(text, NULL, 16);

    /* The value is ours, and so is the `_` for a `|` in the name. */
    size_t name_size = text_find(row[LINE], ':');
    struct text tail = text_skip(row[LINE], name_size);
    tail = text_skip(tail, text_find(tail, '|'));
    snprintf(expected, sizeof expected, "%.*s:7%.*s\n", (int)name_size, row[LINE].data,
             TEXT_ARGS(tail));
    for (size_t i = 0; i < name_size; i++) {
        if (expected[i] == '|')
            expected[i] = '_';
    }
    snprintf(text, sizeof text, "statsite://h?names=perftap&timestamps=true&prefix=%.*s",
             TEXT_ARGS(row[PREFIX]));
    assert_string_equal(sink_rig_line(text, &made.series, 7), expected);
    return true;
}

TEST(matches_the_lines_of_perftaps_own_formatter)
{
    struct buffer file = unit_read(unit_shared_file("perftap/wire-vectors.tsv"));
    struct text rest = buffer_text(&file);
    size_t checked = 0;

    rest = text_skip(rest, text_find(rest, '\n') + 1);
    for (struct text line; text_next_part(&rest, '\n', &line);) {
        struct text row[COLUMNS];

        for (size_t i = 0; i < COLUMNS; i++)
            assert_true(text_next_part(&line, '\t', &row[i]));
        checked += check_vector(row);
    }
    assert_int_equal(checked, 35);
    buffer_release(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(by_default_an_instance_is_one_plain_node),
        cmocka_unit_test(perftap_makes_no_node_of_an_instance_that_it_misses),
        cmocka_unit_test(perftap_names_lose_only_what_would_break_a_line),
        cmocka_unit_test(a_prefix_keeps_its_case_and_dots_and_nothing_harmful),
        cmocka_unit_test(long_nodes_are_cut_and_stay_apart),
        cmocka_unit_test(matches_the_lines_of_perftaps_own_formatter),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
