#include "sources/linux/census.h"

#include "model/schema.h"
#include "sources/linux/proc_file.h"
#include "sources/linux/process_files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* A kernel module can add a folder, and with it a link. */
enum { VALID_SECONDS = 60 };

/* Whenever a process starts or ends, one of these changes. */
struct turnover {
    uint64_t links;
    uint64_t last_pid;
};

static bool read_links(const char *root, uint64_t *links)
{
    struct stat status;

    if (stat(root, &status) != 0)
        return false;
    *links = status.st_nlink;
    return true;
}

static bool read_turnover(const char *root, struct turnover *turnover)
{
    char storage[128];
    struct text loadavg = proc_peek(storage, sizeof storage, root, "loadavg");
    struct text last_pid = text_skip(loadavg, text_find_last(loadavg, ' '));

    return proc_take_numbers(&last_pid, &turnover->last_pid, 1) == 1 &&
           read_links(root, &turnover->links);
}

/* The kernel's own threads cannot be seen from another PID namespace, nor through hidepid. */
static bool shows_every_process(const char *root)
{
    char storage[32];
    struct statfs system;
    struct text stat = proc_peek(storage, sizeof storage, root, "2/stat");

    return text_strip_prefix(&stat, "2 (kthreadd) ") && statfs(root, &system) == 0 &&
           system.f_type == PROC_SUPER_MAGIC;
}

static bool count_entries(const char *root, uint64_t *count, struct error *err)
{
    struct numbered_entries entries = {.folder = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};

    if (entries.folder < 0)
        return error_errno(err, errno, "cannot list %s", root);
    *count = 0;
    for (uint32_t pid; numbered_entries_next(&entries, &pid);)
        ++*count;
    close(entries.folder);
    return entries.error == 0 || error_errno(err, entries.error, "cannot list %s", root);
}

bool census_take(struct census *census, const char *root, uint64_t now, uint64_t *count,
                 struct error *err)
{
    struct turnover before;
    struct turnover after;
    uint64_t links;

    if (now < census->valid_until && read_links(root, &links) && links > census->other_links) {
        *count = links - census->other_links;
        return true;
    }

    bool may_use_links = shows_every_process(root) && read_turnover(root, &before);
    if (!count_entries(root, count, err))
        return false;
    if (may_use_links && read_turnover(root, &after) && after.links == before.links &&
        after.last_pid == before.last_pid && after.links > *count) {
        census->other_links = after.links - *count;
        census->valid_until = now + VALID_SECONDS * SCHEMA_TICKS_PER_SECOND;
    }
    return true;
}
