#include "web/visit.h"

#include "base/quantity.h"
#include "os/clock.h"
#include "os/file.h"
#include "query/run.h"

#define ADVICE "; ask for a shorter range, or fewer series or points"

bool visit_fail(struct visit *visit, enum archive_blame blame, const char *cause)
{
    if (!visit->has_failed) {
        *visit->err = (struct archive_error){blame};
        error_format(&visit->err->cause, "%s", cause);
    }
    visit->has_failed = true;
    return false;
}

static bool fail_for_size(struct visit *visit, const char *what, size_t limit)
{
    struct error cause;

    error_format(&cause, "%s than its limit of %s" ADVICE, what, quantity_size(limit).string);
    return visit_fail(visit, ARCHIVE_TOO_MUCH, cause.message);
}

bool visit_check(struct visit *visit)
{
    if (visit->limits.stop_if && atomic_load(visit->limits.stop_if))
        return visit_fail(visit, ARCHIVE_TOO_MUCH, "the request was stopped");
    if (visit->limits.deadline_ns > 0 && clock_monotonic_ns() > visit->limits.deadline_ns)
        return visit_fail(visit, ARCHIVE_TOO_MUCH,
                          "the request took longer than its time limit" ADVICE);
    return !visit->has_failed;
}

bool visit_charge(struct visit *visit, size_t bytes)
{
    if (bytes > visit->limits.memory_bytes - visit->used_bytes)
        return fail_for_size(visit, "the request needs more memory", visit->limits.memory_bytes);
    visit->used_bytes += bytes;
    return !visit->has_failed;
}

bool visit_scan(struct visit *visit, const struct history_scan *scan)
{
    struct error err;

    if (visit->history && !visit->has_failed && !history_scan(visit->history, scan, &err))
        return visit_fail(visit, ARCHIVE_UNREADABLE, err.message);
    return !visit->has_failed;
}

bool visit_walk_series(struct visit *visit,
                       bool (*take)(void *context, const struct series *series), void *context)
{
    struct error err;

    if (visit->history && !visit->has_failed &&
        !history_walk_series(visit->history, INT64_MIN, INT64_MAX, take, context, &err))
        return visit_fail(visit, ARCHIVE_UNREADABLE, err.message);
    return !visit->has_failed;
}

static bool on_chunk(void *visit)
{
    return visit_check(visit);
}

static void on_damage(void *log, const struct error *cause)
{
    log_say(log, LOG_LEVEL_WARNING, "%s", cause->message);
}

bool visit_open(struct visit *visit, const struct archive *archive, struct archive_limits limits,
                struct archive_error *err)
{
    struct error cause;

    if (limits.memory_bytes == 0)
        limits.memory_bytes = QUERY_DEFAULT_MEMORY;
    *visit = (struct visit){.limits = limits, .err = err};
    if (!archive->recording || !file_exists(archive->recording))
        return true;
    if (!(visit->history = history_open(archive->recording, &cause)))
        return visit_fail(visit, ARCHIVE_UNREADABLE, cause.message);
    history_on_chunk(visit->history, on_chunk, visit);
    if (archive->damage_log)
        history_on_damage(visit->history, on_damage, archive->damage_log);
    return true;
}

bool visit_close(struct visit *visit, const struct buffer *json)
{
    history_close(visit->history);
    if (json->failed)
        return fail_for_size(visit, "the answer is larger", json->limit);
    return !visit->has_failed;
}
