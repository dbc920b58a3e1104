#include "web/errands.h"

#include "base/calendar.h"
#include "base/json.h"
#include "base/quantity.h"
#include "os/clock.h"
#include "web/gzip.h"
#include "web/parameters.h"

#include <stdlib.h>

enum { MIN_GZIP_BYTES = 1024, KEPT_TEXTS = 5 };

static const size_t lane_widths[] = {[LANE_QUICK] = 1, [LANE_CHARTS] = 2, [LANE_QUERIES] = 1};

/* An agent is a guest on its machine; whoever views something has asked for the work. */
static const struct allowance {
    uint64_t time_ms;
    size_t memory_bytes;
} agent_allowance = {15000, 128 << 20}, viewer_allowance = {60000, 512 << 20};

/* All of its memory is its own, since one that is stuck outlives the rest. */
struct errand {
    struct job job;
    struct errands *errands;
    struct errand *next;
    enum lane lane;
    struct dialog *dialog;
    struct json_answer answer;
    bool is_written;
    struct about about;
    struct archive archive;
    struct replay_options file;
    char *texts[KEPT_TEXTS]; /* that those three point to */
    size_t text_count;
    bool lacks_memory;
};

static void free_errand(struct errand *errand)
{
    buffer_release(&errand->answer.bytes);
    for (size_t i = 0; i < errand->text_count; i++)
        free(errand->texts[i]);
    free(errand);
}

/* --- On a worker ---------------------------------------------------------------------------- */

static void write_error(struct json_answer *answer, const struct archive_error *err)
{
    static const enum status statuses[] = {[ARCHIVE_UNREADABLE] = STATUS_FAILED,
                                           [ARCHIVE_WRONG] = STATUS_BAD_REQUEST,
                                           [ARCHIVE_TOO_MUCH] = STATUS_TOO_MUCH};
    struct buffer *json = &answer->bytes;

    answer->status = statuses[err->blame];
    buffer_truncate(json, 0);
    buffer_add_string(json, "{\"error\":{\"message\":");
    json_add_string(json, text_from(err->cause.message));
    if (err->line > 0)
        buffer_add_format(json, ",\"line\":%zu,\"column\":%zu,\"length\":%zu", err->line,
                          err->column, err->length);
    buffer_add_string(json, "}}");
}

static bool consult(struct errand *self, const struct archive_choice *choice,
                    struct archive_limits limits, struct archive_error *err)
{
    const struct dialog *dialog = self->dialog;
    struct buffer *json = &self->answer.bytes;

    switch (dialog->topic) {
    case TOPIC_TREE:
        return archive_tree(&self->archive, limits, json, err);
    case TOPIC_SERIES:
        return archive_series(&self->archive, choice, limits, json, err);
    case TOPIC_QUERY:
        return archive_query(&self->archive, buffer_text(&dialog->body), choice->range, limits,
                             json, err);
    default:
        about_add(json, &self->about, &self->archive);
        return true;
    }
}

static void write_answer(struct errand *self)
{
    const struct allowance *allowance =
        self->about.mode == ABOUT_RUN ? &agent_allowance : &viewer_allowance;
    const struct archive_limits limits = {clock_monotonic_ns() + allowance->time_ms * NS_PER_MS,
                                          allowance->memory_bytes, &self->dialog->is_abandoned};
    struct archive_error err = {ARCHIVE_WRONG};
    struct api_parameters parameters = {0};

    if (!parameters_read(&parameters, buffer_text(&self->dialog->query),
                         self->dialog->topic == TOPIC_SERIES, &err.cause) ||
        !consult(self, &parameters.choice, limits, &err)) {
        if (err.blame == ARCHIVE_TOO_MUCH && clock_monotonic_ns() > limits.deadline_ns)
            error_prefix(&err.cause, "after %s", quantity_duration(allowance->time_ms).string);
        write_error(&self->answer, &err);
    }
    parameters_release(&parameters);
}

/* If that fails, it goes as it is. */
static void compress_answer(struct json_answer *answer)
{
    struct buffer packed = {.limit = ERRANDS_MAX_ANSWER_BYTES};
    struct error ignored;
    struct gzip *gzip = gzip_open(&ignored);

    if (gzip)
        gzip_add(gzip, &packed, buffer_text(&answer->bytes), true);
    answer->is_gzipped = gzip && !packed.failed;
    gzip_close(gzip);
    buffer_release(answer->is_gzipped ? &answer->bytes : &packed);
    if (answer->is_gzipped)
        answer->bytes = packed;
}

static void run(void *context)
{
    struct errand *self = context;
    struct json_answer *answer = &self->answer;

    if (!self->is_written)
        write_answer(self);
    if (answer->bytes.failed) {
        dialog_refuse(self->dialog, STATUS_TOO_MUCH,
                      "the answer is larger than its limit of 32 MB");
        return;
    }
    if (self->dialog->accepts_gzip && answer->bytes.size >= MIN_GZIP_BYTES)
        compress_answer(answer);
    dialog_answer(self->dialog, *answer);
    answer->bytes = (struct buffer){0};
}

/* --- On the loop ---------------------------------------------------------------------------- */

static void refuse(struct errand *errand, const char *message)
{
    dialog_refuse(errand->dialog, STATUS_UNAVAILABLE, message);
    free_errand(errand);
}

/* Gives how many still wait. */
static size_t start_waiting(struct errands *self)
{
    size_t count = 0;

    for (struct errand **link = &self->waiting, *errand; (errand = *link);) {
        if (errand->dialog->is_abandoned) {
            *link = errand->next;
            refuse(errand, "nobody waits for it");
        } else if (self->running[errand->lane] < lane_widths[errand->lane]) {
            *link = errand->next;
            self->running[errand->lane]++;
            workers_submit(self->workers, &errand->job);
        } else {
            link = &errand->next;
            count++;
        }
    }
    return count;
}

static void on_done(void *context)
{
    struct errand *errand = context;
    struct errands *self = errand->errands;

    self->running[errand->lane]--;
    free_errand(errand);
    start_waiting(self);
}

static void enqueue(struct errands *self, struct errand *errand)
{
    struct errand **link = &self->waiting;

    if (start_waiting(self) >= ERRANDS_MAX_WAITING &&
        self->running[errand->lane] == lane_widths[errand->lane]) {
        refuse(errand, ERRANDS_TOO_MANY);
        return;
    }
    while (*link)
        link = &(*link)->next;
    *link = errand;
    start_waiting(self);
}

static struct errand *errand_for(struct errands *self, struct dialog *dialog, enum lane lane)
{
    struct errand *errand = malloc(sizeof *errand);

    if (errand)
        *errand = (struct errand){{run, on_done, errand},
                                  self,
                                  NULL,
                                  lane,
                                  dialog,
                                  {STATUS_OK, {.limit = ERRANDS_MAX_ANSWER_BYTES}}};
    else
        dialog_refuse(dialog, STATUS_UNAVAILABLE, "out of memory");
    return errand;
}

static const char *keep(struct errand *errand, struct text text)
{
    if (!text.data)
        return NULL;

    char *copy = errand->texts[errand->text_count++] = text_duplicate(text);
    errand->lacks_memory |= !copy;
    return copy;
}

static void keep_subject(struct errand *errand, const struct about *about,
                         const struct archive *archive)
{
    errand->about = *about;
    errand->about.title = keep(errand, text_from(about->title));
    errand->about.warnings.data = keep(errand, about->warnings);
    errand->archive = *archive;
    errand->archive.recording = keep(errand, text_from(archive->recording));
    errand->archive.trace = keep(errand, text_from(archive->trace));
    if (!archive->file)
        return;
    errand->archive.file = &errand->file;
    errand->file = *archive->file;
    errand->file.zone.name = keep(errand, text_from(archive->file->zone.name));
}

void errands_ask(struct errands *errands, struct dialog *dialog, const struct about *about,
                 const struct archive *archive)
{
    struct errand *errand = errand_for(errands, dialog,
                                       dialog->topic == TOPIC_INFO    ? LANE_QUICK
                                       : dialog->topic == TOPIC_QUERY ? LANE_QUERIES
                                                                      : LANE_CHARTS);

    if (!errand)
        return;
    keep_subject(errand, about, archive);
    if (errand->lacks_memory)
        refuse(errand, "out of memory");
    else
        enqueue(errands, errand);
}

void errands_deliver(struct errands *errands, struct dialog *dialog, const struct buffer *json)
{
    struct errand *errand = errand_for(errands, dialog, LANE_QUICK);

    if (!errand)
        return;
    buffer_add(&errand->answer.bytes, buffer_text(json));
    errand->answer.bytes.failed |= json->failed;
    errand->is_written = true;
    enqueue(errands, errand);
}

void errands_drop(struct errands *errands)
{
    for (struct errand *errand; (errand = errands->waiting);) {
        errands->waiting = errand->next;
        refuse(errand, "the server is stopping");
    }
}
