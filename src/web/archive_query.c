#include "os/clock.h"
#include "os/file.h"
#include "web/answer.h"
#include "web/archive.h"

enum { LISTEN_MS = 3000 };

static bool refuse(struct archive_error *err, enum archive_blame blame, const struct error *cause)
{
    *err = (struct archive_error){blame, *cause};
    return false;
}

static void narrow(struct replay_options *file, struct archive_range range)
{
    if (file->since_ns < range.from_ns)
        file->since_ns = range.from_ns;
    if (file->until_ns > range.to_ns)
        file->until_ns = range.to_ns + 1;
}

/* Says where the query's table is read from. False if it is not to be had here. */
static bool find_table(const struct archive *archive, struct archive_range range,
                       struct inquiry *inquiry, struct error *err)
{
    enum table_kind table = query_scan(inquiry->query)->table;
    const char *name = query_table_name(table);

    if (table == TABLE_COUNTERS || table == TABLE_CUSTOM_METRICS) {
        if (!archive->recording)
            return error_set(err, "the table %s needs a history: start tacho with --history FILE",
                             name);
        inquiry->path = file_exists(archive->recording) ? archive->recording : NULL;
    } else if (archive->trace && (table != TABLE_TCP || archive->trace_has_tcp)) {
        inquiry->path = archive->trace;
        if (archive->file)
            inquiry->file = *archive->file;
    } else if (table == TABLE_TCP && archive->may_listen) {
        inquiry->duration_ms = LISTEN_MS;
        return true;
    } else {
        return error_set(err, "the table %s needs 'tacho view' of %s", name,
                         table == TABLE_TCP ? "a trace of TCP, or of this machine"
                                            : "a trace or of JSON lines");
    }
    narrow(&inquiry->file, range);
    return true;
}

static bool ask(const struct archive *archive, const struct query *query,
                struct archive_range range, struct archive_limits limits, struct buffer *json,
                struct archive_error *err)
{
    bool has_passed_limit = false;
    struct inquiry inquiry = {
        .query = query,
        .file = REPLAY_OPTIONS(NULL),
        .limits = {limits.memory_bytes, .deadline_ns = limits.deadline_ns,
                   .stop_if = limits.stop_if},
        .is_in_background = true,
        .has_passed_limit = &has_passed_limit,
    };
    struct answer_report report;

    if (!find_table(archive, range, &inquiry, &report.failure))
        return refuse(err, ARCHIVE_WRONG, &report.failure);
    buffer_add_byte(json, '{');
    if (answer_add(json, inquiry, NULL, &report) == OUTCOME_FAILED)
        return refuse(err, has_passed_limit ? ARCHIVE_TOO_MUCH : ARCHIVE_UNREADABLE,
                      &report.failure);
    buffer_add_byte(json, '}');
    return !json->failed ||
           refuse(err, ARCHIVE_TOO_MUCH, &(struct error){"the answer is larger than its limit"});
}

bool archive_query(const struct archive *archive, struct text text, struct archive_range range,
                   struct archive_limits limits, struct buffer *json, struct archive_error *err)
{
    struct query_error mistake;
    struct query *query = query_compile(text, &(struct query_options){clock_utc_ns()}, &mistake);

    if (!query) {
        *err = (struct archive_error){ARCHIVE_WRONG, mistake.cause, mistake.line, mistake.column,
                                      mistake.length};
        return false;
    }

    bool is_answered = ask(archive, query, range, limits, json, err);
    query_free(query);
    return is_answered;
}
