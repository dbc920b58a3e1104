#include "web/about.h"

#include "base/calendar.h"
#include "base/json.h"
#include "base/number.h"
#include "history/history.h"
#include "os/clock.h"
#include "os/file.h"

static const char *const mode_names[] = {
    [ABOUT_RUN] = "run", [ABOUT_VIEW] = "view", [ABOUT_FILE] = "file", [ABOUT_REPORT] = "report"};

/* To the array that is open. */
static void add_item(struct buffer *json, struct text text)
{
    if (json->size > 0 && json->data[json->size - 1] != '[')
        buffer_add_byte(json, ',');
    json_add_string(json, text);
}

static void add_host(void *json, const char *host)
{
    add_item(json, text_from(host));
}

static void add_time(struct buffer *json, const char *start, int64_t time_ns)
{
    buffer_add_string(json, start);
    number_add_i64(json, time_ns / NS_PER_MS);
}

/* Adds the hosts, if they are the recording's. */
static bool read_recording(struct buffer *json, const char *path, bool is_live,
                           struct history_extent *extent, struct error *err)
{
    if (!path || (is_live && !file_exists(path)))
        return true;

    struct history *history = history_open(path, err);
    bool is_read = history && history_extent(history, extent, err) &&
                   (is_live || history_walk_hosts(history, add_host, json, err));
    history_close(history);
    return is_read;
}

static void add_tables(struct buffer *json, const struct archive *archive)
{
    buffer_add_string(json, ",\"tables\":[");
    if (archive->recording) {
        add_item(json, TEXT_OF("counters"));
        add_item(json, TEXT_OF("customMetrics"));
    }
    if (archive->trace_has_tcp || archive->may_listen)
        add_item(json, TEXT_OF("tcp"));
    if (archive->trace)
        add_item(json, TEXT_OF("events"));
    buffer_add_byte(json, ']');
}

static void add_extent(struct buffer *json, struct history_extent extent, int64_t started_ns)
{
    add_time(json, "{\"first\":", extent.rounds > 0 ? extent.first_ns : started_ns);
    /* Rounded up, so that a range that ends here holds the last round. */
    add_time(json, ",\"last\":", extent.rounds > 0 ? extent.last_ns + NS_PER_MS - 1 : started_ns);
    buffer_add_byte(json, '}');
}

void about_add(struct buffer *json, const struct about *about, const struct archive *archive)
{
    bool is_live = about->mode == ABOUT_RUN || about->mode == ABOUT_VIEW;
    struct history_extent extent = {0};
    struct text warnings = about->warnings;
    struct error err;

    buffer_add_format(json, "{\"version\":\"" TACHO_VERSION "\",\"mode\":\"%s\",\"title\":",
                      mode_names[about->mode]);
    json_add_string(json, text_from(about->title));
    buffer_add_string(json, ",\"hosts\":[");
    if (is_live)
        add_host(json, about->title);

    bool is_read = read_recording(json, archive->recording, is_live, &extent, &err);
    add_time(json, "],\"now\":", clock_utc_ns());
    add_time(json, ",\"started\":", about->started_ns);
    buffer_add_string(json, ",\"interval\":");
    if (about->interval_ms > 0)
        number_add_u64(json, about->interval_ms);
    else
        buffer_add_string(json, "null");
    buffer_add_format(json,
                      ",\"live\":%s,\"can_collect\":%s,\"history\":", is_live ? "true" : "false",
                      about->mode == ABOUT_VIEW ? "true" : "false");
    if (archive->recording)
        add_extent(json, extent, about->started_ns);
    else
        buffer_add_string(json, "null");
    add_tables(json, archive);

    buffer_add_string(json, ",\"warnings\":[");
    for (struct text line; text_next_part(&warnings, '\n', &line);)
        add_item(json, line);
    if (!is_read)
        add_item(json, text_from(err.message));
    buffer_add_string(json, "]}");
}
