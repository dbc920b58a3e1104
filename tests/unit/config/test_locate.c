#include "config/locate.h"

#include "os/file.h"
#include "support/scratch.h"

/* Checks the content of what is found, since its spelling differs between systems. */
static void check_found(const char *folder, const char *name, const char *expected)
{
    struct buffer path = {.limit = LOCATE_MAX_PATH};

    assert_int_equal(locate_in(text_from(folder), name, &path), expected != NULL);
    if (expected)
        assert_file(buffer_string(&path), expected);
    buffer_release(&path);
}

TEST(a_name_from_windows_is_found)
{
    scratch_write("etc/Defs/One.counters", TEXT_OF("1"));
    check_found("etc", "Defs/One.counters", "1");
    check_found("etc", "defs\\\\ONE.counters", "1");
    check_found(".", ".\\ETC\\..\\etc/defs\\one.counters", "1");
    check_found(".", "Defs/One.counters", NULL);
    check_found("etc", "defs", NULL);
}

TEST(perftap_looks_in_the_working_directory_and_gives_an_absolute_path)
{
    struct buffer path = {.limit = LOCATE_MAX_PATH};

    scratch_write("a/b", TEXT_OF("1"));
    assert_false(locate_as_perftap("b", &path));
    assert_true(locate_as_perftap("A\\b", &path));
    assert_true(file_is_absolute(buffer_string(&path)));
    check_found("elsewhere", buffer_string(&path), "1");
    buffer_release(&path);
}

TEST(names_come_off_the_end)
{
    struct text path = TEXT_OF("C:\\a\\\\b/c");

    assert_text(locate_strip_name(&path), "c");
    assert_text(locate_strip_name(&path), "b");
    assert_text(path, "C:\\a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(a_name_from_windows_is_found),
        TEST_IN_FOLDER(perftap_looks_in_the_working_directory_and_gives_an_absolute_path),
        TEST_IN_FOLDER(names_come_off_the_end),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
