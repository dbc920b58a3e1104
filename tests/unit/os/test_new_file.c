#include "support/scratch.h"

#include "os/disk.h"
#include "os/new_file.h"

static bool count_file(void *count, const char *name)
{
    (void)name;
    ++*(int *)count;
    return true;
}

static void assert_only_file_has(const char *expected)
{
    struct error err;
    int count = 0;

    assert_true(disk_list(".", count_file, &count, &err));
    assert_int_equal(count, 1);
    assert_file("out", expected);
}

static struct new_file *draft_with(const char *content, bool may_replace)
{
    struct error err;
    struct new_file *file = new_file_open("out", may_replace, &err);

    assert_non_null(file);
    assert_true(new_file_write(file, text_from(content), &err));
    return file;
}

TEST(it_replaces_a_file_only_when_it_is_put_in_place)
{
    char bytes[8];
    size_t size = sizeof bytes;
    struct error err;

    scratch_write("out", TEXT_OF("old"));
    new_file_close(draft_with("given up", true));
    assert_only_file_has("old");

    struct new_file *file = draft_with("new\n", true);
    assert_true(new_file_read(file, 1, bytes, &size, &err));
    assert_text(((struct text){bytes, size}), "ew\n");
    assert_true(new_file_put_in_place(file, &err));
    new_file_close(file);
    assert_only_file_has("new\n");
}

TEST(a_file_that_appears_meanwhile_is_kept)
{
    struct new_file *file = draft_with("ours", false);
    struct error err;

    scratch_write("out", TEXT_OF("theirs"));
    assert_false(new_file_put_in_place(file, &err));
    assert_contains(err.message, "--force");
    new_file_close(file);
    assert_null(new_file_open("out", false, &err));
    assert_only_file_has("theirs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(it_replaces_a_file_only_when_it_is_put_in_place),
        TEST_IN_FOLDER(a_file_that_appears_meanwhile_is_kept),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
