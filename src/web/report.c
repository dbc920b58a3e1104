#include "web/report.h"

#include "base/json.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/new_file.h"
#include "os/signals.h"
#include "web/about.h"
#include "web/answer.h"
#include "web/page.h"
#include "web/visit.h"

#include <string.h>

enum {
    MAX_BYTES = 256 << 20, /* a browser's strings end at twice that */
    ALL_POINTS = 120000,   /* at worst 75 bytes each */
    MIN_POINTS = 4,        /* of a series */
    MAX_POINTS = 2000,
};

static enum outcome fail(struct log *log, const struct error *err)
{
    log_say(log, LOG_LEVEL_ERROR, "%s", err->message);
    return OUTCOME_FAILED;
}

/* --- The file ------------------------------------------------------------------------------- */

static bool is_same_file(const char *input_path, const char *path)
{
    struct error ignored;
    struct input *input = file_is_plain(input_path) ? input_open(input_path, &ignored) : NULL;
    bool is_same = input && input_is_file(input, path);

    input_close(input);
    return is_same;
}

bool report_check_name(const char *path, struct error *err)
{
    return text_matches(text_from(path), TEXT_OF("*.html")) ||
           text_matches(text_from(path), TEXT_OF("*.htm")) ||
           error_set(err, "-o: expected a name that ends in .html, found '%s'", path);
}

bool report_check(struct report_target target, const char *input_path, struct error *err)
{
    if (page_html().size == 0)
        return error_set(err, "this tacho was built without the page, so it cannot write HTML");
    if (input_path && is_same_file(input_path, target.path))
        return error_set(err, "%s is the input too; write to another file", target.path);

    struct new_file *file = new_file_open(target.path, target.may_replace, err);
    bool is_open = file != NULL;
    new_file_close(file);
    return is_open;
}

static bool check_not_stopped(struct report_target target, struct error *err)
{
    return !signals_stop_is_requested() ||
           error_set(err, "stopped, so %s is not written", target.path);
}

/* In JSON a `<` can only be in a string. Without one, nothing can end the element. */
static void add_data(struct buffer *html, struct text json)
{
    buffer_add_string(html, "<script type=\"application/json\" id=\"data\">");
    for (struct text part; text_next_part(&json, '<', &part);) {
        buffer_add(html, part);
        buffer_add_string(html, json.size > 0 ? "\\u003c" : "");
    }
    buffer_add_string(html, "</script>");
}

static void fill_page(struct buffer *html, struct text json)
{
    struct text page = page_html();
    struct text rest = page;

    while (rest.size > 0 && !text_is(text_head(rest, strlen(PAGE_DATA_MARKER)), PAGE_DATA_MARKER))
        rest = text_skip(rest, 1);
    buffer_add(html, text_head(page, page.size - rest.size));
    add_data(html, json);
    buffer_add(html, text_skip(rest, strlen(PAGE_DATA_MARKER)));
}

static bool write_page(struct report_target target, const struct buffer *json, struct error *err)
{
    struct buffer html = {.limit = MAX_BYTES};
    struct new_file *file = NULL;

    fill_page(&html, buffer_text(json));
    signals_install(false);
    signals_allow_tidying();
    if (json->failed || html.failed)
        error_format(err, "%s would pass the limit of %d MB", target.path, MAX_BYTES >> 20);
    else
        file = new_file_open(target.path, target.may_replace, err);

    bool is_written =
        file && new_file_write(file, buffer_text(&html), err) && new_file_put_in_place(file, err);
    new_file_close(file);
    buffer_release(&html);
    return is_written;
}

/* Ends the object that the JSON is. */
static void add_info(struct buffer *json, const char *title, const struct archive *archive,
                     struct text warnings)
{
    buffer_add_string(json, ",\"info\":");
    about_add(json, &(struct about){ABOUT_REPORT, title, clock_utc_ns(), .warnings = warnings},
              archive);
    buffer_add_byte(json, '}');
}

/* --- Of a file ------------------------------------------------------------------------------ */

/* Passes damage on to the file's transcript. */
struct witness {
    struct log *log;
    bool has_met_damage;
};

static void tell_damage(void *context, enum log_level level, const char *message)
{
    struct witness *witness = context;

    witness->has_met_damage = true;
    log_say(witness->log, level, "%s", message);
}

static bool count_series(void *count, const struct series *series)
{
    (void)series;
    ++*(size_t *)count;
    return true;
}

/* The more series there are, the fewer points each gets. */
static bool choose_points(const struct archive *archive, size_t *points, struct archive_error *err)
{
    struct visit visit;
    size_t count = 0;

    if (visit_open(&visit, archive, (struct archive_limits){0}, err))
        visit_walk_series(&visit, count_series, &count);
    *points = count > 0 ? ALL_POINTS / count : MAX_POINTS;
    *points = *points < MIN_POINTS ? MIN_POINTS : *points > MAX_POINTS ? MAX_POINTS : *points;
    return visit_close(&visit, &(struct buffer){0}) &&
           (count > 0 || error_set(&err->cause, "no counter is selected"));
}

static bool add_archive(struct buffer *json, const struct archive *archive, struct error *err)
{
    const struct archive_limits limits = {0};
    struct archive_choice all = {.range = {INT64_MIN, INT64_MAX}};
    struct archive_error failure;

    buffer_add_string(json, "{\"tree\":");
    bool is_read = choose_points(archive, &all.points, &failure) &&
                   archive_tree(archive, limits, json, &failure);
    buffer_add_string(json, ",\"series\":");
    if (is_read && archive_series(archive, &all, limits, json, &failure))
        return true;
    *err = failure.cause;
    return false;
}

enum outcome report_write_file(struct report_target target, struct archive_file *file)
{
    struct witness witness = {&file->transcript.log};
    struct log damage_log = {LOG_LEVEL_WARNING, tell_damage, &witness};
    const struct archive archive = {file->archive.recording, .damage_log = &damage_log};
    struct buffer json = {.limit = MAX_BYTES};
    struct error err;
    bool is_read =
        check_not_stopped(target, &err) &&
        (add_archive(&json, &archive, &err) || error_wrap(&err, "%s is not written", target.path));

    if (is_read)
        add_info(&json, file->title, &archive, buffer_text(&file->warnings));

    bool is_written = is_read && check_not_stopped(target, &err) && write_page(target, &json, &err);
    buffer_release(&json);
    if (!is_written)
        return fail(witness.log, &err);
    return witness.has_met_damage ? OUTCOME_DAMAGED : OUTCOME_FINE;
}

/* --- Of a query ----------------------------------------------------------------------------- */

enum outcome report_write_query(struct report_target target, struct inquiry inquiry,
                                struct text text, struct log *log)
{
    bool is_live = !inquiry.path || inquiry.events.follows;
    struct buffer json = {.limit = MAX_BYTES};
    struct answer_report answer;
    struct error err;

    buffer_add_string(&json, "{\"query\":{\"text\":");
    json_add_string(&json, text);
    buffer_add_byte(&json, ',');

    enum outcome outcome = answer_add(&json, inquiry, log, &answer);
    buffer_add_byte(&json, '}');
    add_info(&json, inquiry.path ? archive_file_title(inquiry.path) : inquiry.plan->host,
             &(struct archive){0}, (struct text){0});
    if (outcome != OUTCOME_FAILED && answer.is_cut)
        log_say(log, LOG_LEVEL_WARNING,
                "%s has only the first rows: a page holds %d of them, in %d MB at most",
                target.path, ANSWER_MAX_ROWS, ANSWER_MAX_BYTES >> 20);
    if (outcome != OUTCOME_FAILED && !(is_live || check_not_stopped(target, &err)))
        outcome = fail(log, &err);
    if (outcome != OUTCOME_FAILED && !write_page(target, &json, &err))
        outcome = fail(log, &err);
    buffer_release(&json);
    return outcome;
}
