#include "os/log_file.h"

#include "os/file.h"
#include "support/scratch.h"

#include <uv.h>

/* Writes each letter as a line, to a file that has room for two. */
static void write_lines(const char *path, unsigned keep, const char *letters)
{
    struct error err;
    struct log_file *file = log_file_open(path, 4, keep, &err);

    assert_non_null(file);
    for (; *letters; letters++)
        assert_true(
            log_file_write(file, (struct text){(char[]){*letters, '\n'}, 2}, &(struct error){0}));
    log_file_close(file);
}

TEST(keeps_as_many_old_files_as_it_is_told)
{
    write_lines("log", 2, "abcdefg");
    assert_file("log", "g\n");
    assert_file("log.1", "e\nf\n");
    assert_file("log.2", "c\nd\n");
    assert_false(file_exists("log.3"));
}

TEST(a_file_that_cannot_be_moved_stays_within_its_size)
{
    scratch_write("log.1/in-the-way", TEXT_OF(""));
    write_lines("log", 1, "abcde");
    assert_file("log", "e\n");
}

/* On Windows, making a link takes a privilege. */
#ifndef _WIN32
TEST(a_link_stays_and_the_file_behind_it_is_moved)
{
    uv_fs_t request;

    scratch_write("real", TEXT_OF(""));
    uv_fs_symlink(NULL, &request, "real", "link", 0, NULL);
    uv_fs_req_cleanup(&request);
    write_lines("link", 1, "abc");
    assert_file("link", "c\n");
    assert_file("real", "c\n");
    assert_file("real.1", "a\nb\n");
    assert_false(file_exists("link.1"));
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(keeps_as_many_old_files_as_it_is_told),
        TEST_IN_FOLDER(a_file_that_cannot_be_moved_stays_within_its_size),
#ifndef _WIN32
        TEST_IN_FOLDER(a_link_stays_and_the_file_behind_it_is_moved),
#endif
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
