#include "history/claim.h"

#include "history/history.h"
#include "os/disk.h"

enum { MAX_PATH_BYTES = 64 << 10 };

static bool name(struct buffer *out, const char *path, const char *suffix, struct error *err)
{
    out->limit = MAX_PATH_BYTES;
    buffer_truncate(out, 0);
    buffer_add_format(out, "%s%s", path, suffix);
    return !out->failed || error_set(err, "name too long");
}

static bool find_names(struct claim *claim, const char *path, struct error *err)
{
    uv_fs_t request;

    if (uv_fs_realpath(NULL, &request, path, NULL) == 0)
        path = request.ptr;

    bool is_named = name(&claim->path, path, "", err) &&
                    name(&claim->draft_path, path, "-new", err) &&
                    name(&claim->lock_path, path, "-lock", err);
    uv_fs_req_cleanup(&request);
    return is_named;
}

/* SQLite's own locks end with each transaction. The lock file is removed while it is held, so one
 * that has no name by the time it is locked was another writer's. */
static bool lock(struct claim *claim, struct error *err)
{
    enum { TRIES = 3 };
    uv_fs_t request;

    for (int i = 0; i < TRIES; i++) {
        if ((claim->lock = disk_lock(buffer_string(&claim->lock_path))) < 0)
            break;
        claim->is_locked =
            DISK_CALL(&request, uv_fs_fstat, claim->lock) != 0 || request.statbuf.st_nlink > 0;
        if (claim->is_locked)
            return true;
        disk_close(claim->lock);
        claim->lock = UV_EBUSY;
    }
    claim->is_disk_full = claim->lock == UV_ENOSPC;
    if (claim->lock == UV_EBUSY)
        return error_set(err, "another tacho is writing it");
    return error_set(err, "cannot create %s: %s", buffer_string(&claim->lock_path),
                     uv_strerror(claim->lock));
}

/* Fails unless the path has nothing, or a plain file that is of the kind. */
static bool check_kind(const char *path, enum claim_kind kind, bool *is_there, struct error *err)
{
    char head[HISTORY_HEAD_SIZE];
    size_t size = sizeof head;
    uv_fs_t request;
    uv_stat_t status;

    *is_there = DISK_CALL(&request, uv_fs_lstat, path) == 0;
    if (!*is_there)
        return true;
    if ((request.statbuf.st_mode & S_IFMT) != S_IFREG)
        return error_set(err, "it is not a plain file");
    if (!disk_read_start(path, head, &size, &status, err))
        return false;
    *is_there = size > 0;
    return size == 0 || kind == CLAIM_ANY_FILE ||
           history_is_head((struct bytes){(const uint8_t *)head, size}) ||
           error_set(err, "it is not a tacho recording, and is left as it is");
}

bool claim_take(struct claim *claim, const char *path, enum claim_kind kind, struct error *err)
{
    bool has_draft;

    claim->is_disk_full = false;
    if (!find_names(claim, path, err) || !lock(claim, err) ||
        !check_kind(buffer_string(&claim->path), kind, &claim->is_there, err))
        return false;

    const char *draft = buffer_string(&claim->draft_path);
    claim->owns_draft =
        check_kind(draft, CLAIM_RECORDING, &has_draft, err) || error_wrap(err, "%s", draft);
    return claim->owns_draft && disk_remove(draft, err);
}

/* SQLite would apply the former file's log to the new one. */
static bool remove_logs(struct claim *claim, struct error *err)
{
    static const char *const suffixes[] = {"-wal", "-shm", "-journal"};
    struct buffer path = {0};
    bool are_gone = true;

    for (size_t i = 0; are_gone && i < COUNT_OF(suffixes); i++)
        are_gone = name(&path, buffer_string(&claim->path), suffixes[i], err) &&
                   disk_remove(buffer_string(&path), err);
    buffer_release(&path);
    return are_gone;
}

bool claim_publish(struct claim *claim, struct error *err)
{
    const char *draft = buffer_string(&claim->draft_path);
    uv_fs_t request;

    disk_sync(draft);
    if (!remove_logs(claim, err))
        return false;

    int result = DISK_CALL(&request, uv_fs_rename, draft, buffer_string(&claim->path));
    return result == 0 || error_set(err, "cannot rename %s: %s", draft, uv_strerror(result));
}

void claim_release(struct claim *claim)
{
    struct error ignored;

    if (claim->owns_draft)
        disk_remove(buffer_string(&claim->draft_path), &ignored);
    if (claim->is_locked) {
        /* Windows removes it only once it is closed, and then not from under the next writer. */
        bool is_removed = disk_remove(buffer_string(&claim->lock_path), &ignored);

        disk_close(claim->lock);
        if (!is_removed)
            disk_remove(buffer_string(&claim->lock_path), &ignored);
    }
    buffer_release(&claim->path);
    buffer_release(&claim->draft_path);
    buffer_release(&claim->lock_path);
    claim->is_locked = claim->owns_draft = false;
}
