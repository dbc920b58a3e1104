#include "support/config_rig.h"

#include <stdio.h>
#include <string.h>
#include <uv.h>

enum { MAX_PATH_BYTES = 1024 };

static struct buffer shown = {.limit = 1 << 20};
static char scratch[MAX_PATH_BYTES];
static char home[MAX_PATH_BYTES];

/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_tree(const struct setting *setting)
{
    static const char *const opening[] = {"", "[", "{"};
    static const char *const closing[] = {"", "]", "}"};

    buffer_add_format(&shown, "%s%s", opening[setting->kind], setting->text);
    for (const struct setting *part = setting->first; part; part = part->next) {
        if (setting->kind == SETTING_MAP)
            buffer_add_format(&shown, "%s: ", part->key);
        add_tree(part);
        buffer_add_string(&shown, part->next ? ", " : "");
    }
    buffer_add_string(&shown, closing[setting->kind]);
}

const char *config_rig_tree(const struct setting *setting)
{
    buffer_truncate(&shown, 0);
    add_tree(setting);
    return buffer_string(&shown);
}

const char *config_rig_remarks(const struct settings *settings)
{
    buffer_truncate(&shown, 0);
    for (const struct remark *remark = settings_remarks(settings); remark; remark = remark->next)
        buffer_add_format(&shown, "%s%s%s", remark->is_mistake ? "" : "warning: ", remark->text,
                          remark->next ? "\n" : "");
    return buffer_string(&shown);
}

static bool succeeded(uv_fs_t *request, int result)
{
    uv_fs_req_cleanup(request);
    return result >= 0;
}

int config_rig_enter_folder(__attribute__((unused)) void **state)
{
    char folder[MAX_PATH_BYTES / 2];
    size_t folder_size = sizeof folder;
    size_t home_size = sizeof home;
    uv_fs_t request;

    assert_int_equal(uv_cwd(home, &home_size), 0);
    assert_int_equal(uv_os_tmpdir(folder, &folder_size), 0);
    snprintf(scratch, sizeof scratch, "%s/tacho-XXXXXX", folder);
    assert_int_equal(uv_fs_mkdtemp(NULL, &request, scratch, NULL), 0);
    snprintf(scratch, sizeof scratch, "%s", request.path);
    uv_fs_req_cleanup(&request);
    return uv_chdir(scratch);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool remove_all(const char *path)
{
    uv_fs_t request;
    uv_dirent_t entry;

    if (succeeded(&request, uv_fs_unlink(NULL, &request, path, NULL)))
        return true;
    uv_fs_scandir(NULL, &request, path, 0, NULL);
    while (uv_fs_scandir_next(&request, &entry) == 0) {
        char inner[MAX_PATH_BYTES];

        if (snprintf(inner, sizeof inner, "%s/%s", path, entry.name) < (int)sizeof inner)
            remove_all(inner);
    }
    uv_fs_req_cleanup(&request);
    return succeeded(&request, uv_fs_rmdir(NULL, &request, path, NULL));
}

int config_rig_leave_folder(__attribute__((unused)) void **state)
{
    return uv_chdir(home) == 0 && remove_all(scratch) ? 0 : -1;
}

void config_rig_write(const char *path, struct text content)
{
    unit_keep_input(content);
    for (const char *end = strchr(path, '/'); end; end = strchr(end + 1, '/')) {
        char folder[MAX_PATH_BYTES];
        uv_fs_t request;

        snprintf(folder, sizeof folder, "%.*s", (int)(end - path), path);
        succeeded(&request, uv_fs_mkdir(NULL, &request, folder, 0700, NULL));
    }

    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(content.data, 1, content.size, file), content.size);
    assert_int_equal(fclose(file), 0);
}
