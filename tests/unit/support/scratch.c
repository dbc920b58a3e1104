#include "support/scratch.h"

#include <stdio.h>
#include <string.h>
#include <uv.h>

enum { MAX_PATH_BYTES = 1024 };

static char entered[MAX_PATH_BYTES];
static char home[MAX_PATH_BYTES];

static bool succeeded(uv_fs_t *request, int result)
{
    uv_fs_req_cleanup(request);
    return result >= 0;
}

void scratch_make(char *path, size_t size)
{
    char parent[MAX_PATH_BYTES];
    uv_fs_t request;

    assert_int_equal(uv_os_tmpdir(parent, &(size_t){sizeof parent}), 0);
    assert_true(snprintf(path, size, "%s/tacho-XXXXXX", parent) < (int)size);
    assert_int_equal(uv_fs_mkdtemp(NULL, &request, path, NULL), 0);
    snprintf(path, size, "%s", request.path);
    uv_fs_req_cleanup(&request);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
void scratch_remove(const char *path)
{
    uv_fs_t request;
    uv_dirent_t entry;

    if (succeeded(&request, uv_fs_unlink(NULL, &request, path, NULL)))
        return;
    uv_fs_scandir(NULL, &request, path, 0, NULL);
    while (uv_fs_scandir_next(&request, &entry) == 0) {
        char inner[MAX_PATH_BYTES];

        assert_true(snprintf(inner, sizeof inner, "%s/%s", path, entry.name) < (int)sizeof inner);
        scratch_remove(inner);
    }
    uv_fs_req_cleanup(&request);
    if (!succeeded(&request, uv_fs_rmdir(NULL, &request, path, NULL)))
        fail_msg("cannot remove %s", path);
}

void scratch_write(const char *path, struct text content)
{
    unit_keep_input(content);
    for (const char *end = strchr(path, '/'); end; end = strchr(end + 1, '/')) {
        char folder[MAX_PATH_BYTES];
        uv_fs_t request;

        snprintf(folder, sizeof folder, "%.*s", (int)(end - path), path);
        succeeded(&request, uv_fs_mkdir(NULL, &request, folder, 0700, NULL));
    }
    remove(path); /* a file system may flush a file that is overwritten */

    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(content.data, 1, content.size, file), content.size);
    assert_int_equal(fclose(file), 0);
}

int scratch_enter(__attribute__((unused)) void **state)
{
    assert_int_equal(uv_cwd(home, &(size_t){sizeof home}), 0);
    scratch_make(entered, sizeof entered);
    return uv_chdir(entered);
}

int scratch_leave(__attribute__((unused)) void **state)
{
    assert_int_equal(uv_chdir(home), 0);
    scratch_remove(entered);
    return 0;
}
