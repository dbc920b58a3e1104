#include "config/sets.h"

#include "config/counters_file.h"
#include "config/text_file.h"
#include "model/path.h"
#include "support/unit.h"

#include <stdio.h>

static bool next_path(struct counters_file *file, struct path *path)
{
    struct text text;
    struct error err;

    if (!counters_file_next(file, &text))
        return false;
    assert_true(path_parse(text, path, &err));
    return true;
}

static void check_covers(const char *name, struct path wanted)
{
    struct counters_file file = {text_from(sets_find(text_from(name))->content)};

    for (struct path path; next_path(&file, &path);) {
        if (text_matches(wanted.object, path.object) &&
            text_matches(wanted.counter, path.counter) &&
            path_selects_instance(path, wanted.instance))
            return;
    }
    fail_msg("%s lacks %.*s of %.*s", name, TEXT_ARGS(wanted.counter), TEXT_ARGS(wanted.object));
}

TEST(sets_are_found_in_any_letter_case)
{
    struct buffer names = {.limit = 100};

    assert_string_equal(sets_find(TEXT_OF("SQLServer"))->name, "sqlserver");
    assert_null(sets_find(TEXT_OF("sytem")));
    assert_text(sets_nearest(TEXT_OF("sytem")), "system");
    sets_add_names(&names);
    assert_text(buffer_text(&names),
                "aspnet, dotnet, process, sqlserver, system, webservice, windows_exporter");
    buffer_release(&names);
}

TEST(each_set_covers_perftaps_file_of_its_name)
{
    static const char *const names[] = {"aspnet", "dotnet", "sqlserver", "system", "webservice"};
    size_t count = 0;

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct buffer content;
        struct error err;
        char name[100];

        snprintf(name, sizeof name, "perftap/master/CounterDefinitions/%s.counters", names[i]);
        assert_true(text_file_read(unit_shared_file(name), &content, &err));

        struct counters_file file = {buffer_text(&content)};
        for (struct path path; next_path(&file, &path); count++)
            check_covers(names[i], path);
        buffer_release(&content);
    }
    assert_int_equal(count, 99);
}

TEST(a_named_sql_server_gets_all_that_the_default_one_does)
{
    struct counters_file file = {text_from(sets_find(TEXT_OF("sqlserver"))->content)};
    size_t count = 0;

    for (struct path path; next_path(&file, &path);) {
        char object[100];

        if (!text_strip_prefix(&path.object, "SQLServer:"))
            continue;
        snprintf(object, sizeof object, "MSSQL$PROD:%.*s", TEXT_ARGS(path.object));
        path.object = text_from(object);
        check_covers("sqlserver", path);
        count++;
    }
    assert_true(count > 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sets_are_found_in_any_letter_case),
        cmocka_unit_test(each_set_covers_perftaps_file_of_its_name),
        cmocka_unit_test(a_named_sql_server_gets_all_that_the_default_one_does),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
