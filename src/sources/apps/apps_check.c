#include "sources/apps/apps.h"

#include "os/disk.h"
#include "publication.h"
#include "sources/apps/folder.h"

#include <uv.h>

#define SUBJECT "applications"

enum { WRITABLE = 2, STICKY = 01000, OPEN_TO_ALL = 0002 }; /* W_OK, and bits of a mode */

static void count_live(void *count, const struct app_file *file)
{
    (void)file;
    ++*(size_t *)count;
}

/* The source's own check tells of these. */
static void pass_over(void *count, const char *name, const struct error *cause)
{
    (void)count, (void)name, (void)cause;
}

static bool can_write(const char *folder)
{
    uv_fs_t request;
    int status = DISK_CALL(&request, uv_fs_access, folder, WRITABLE);

    return status == 0 || status == UV_ENOENT;
}

/* Windows guards a folder by other means, and libuv gives each the mode 666. */
static bool lets_anyone_remove(const char *folder)
{
    enum { SEARCHABLE = 0001 };
    uv_fs_t request;
    uint64_t mode = DISK_CALL(&request, uv_fs_stat, folder) == 0 ? request.statbuf.st_mode : 0;

    return (mode & (STICKY | OPEN_TO_ALL | SEARCHABLE)) == (OPEN_TO_ALL | SEARCHABLE);
}

void apps_check(const struct source_options *options, struct findings *findings)
{
    char folder[FOLDER_SIZE];
    struct reason reason;
    struct error err;
    size_t count = 0;

    (void)options;
    if (!tacho_folder_find(folder, &reason)) {
        findings_add(findings, VERDICT_BROKEN, SUBJECT, "%s", reason.text);
    } else if (!folder_walk(folder, &(struct folder_visitor){count_live, pass_over, &count},
                            &err)) {
        finding_set_repair(findings_add(findings, VERDICT_BROKEN, SUBJECT, "%s", err.message),
                           "let this account list it, or name another folder in " FOLDER_VARIABLE
                           " for tacho and the applications alike");
    } else if (lets_anyone_remove(folder)) {
        finding_set_repair(findings_add(findings, VERDICT_LIMITED, SUBJECT,
                                        "any user can remove the segments of others in %s", folder),
                           "give the folder the sticky bit, with chmod +t");
    } else {
        findings_add(findings, VERDICT_OK, SUBJECT, "%zu live segment%s in %s%s", count,
                     count == 1 ? "" : "s", folder,
                     can_write(folder) ? "" : ", where this account cannot publish");
    }
}
