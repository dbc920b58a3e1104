#include "web/api.h"

#include "agent/sampler.h"
#include "os/clock.h"
#include "web/live.h"
#include "web/scout.h"
#include "web/status.h"

#include <stdlib.h>

enum { MAX_INBOX = 256 };

struct api {
    struct api_setup setup;
    int64_t started_ns;
    uv_async_t wake;

    uv_mutex_t mutex; /* guards these three */
    struct dialog *first;
    struct dialog *last;
    size_t inbox_count;

    /* Made for the first request; for a file, only the workers. */
    struct errands errands;
    struct scout *scout;
    struct live *live;
};

static bool prepare(struct api *self, struct error *err)
{
    const struct api_setup *setup = &self->setup;
    bool is_view = setup->mode == ABOUT_VIEW;

    if (!self->errands.workers && !(self->errands.workers = workers_open(setup->loop, err)))
        return false;
    if (setup->agent && !self->scout)
        self->scout = scout_open(setup->loop, setup->agent, &self->errands, is_view);
    if (setup->agent && !self->live)
        self->live = live_open(setup->loop, setup->agent, is_view);
    return !setup->agent || (self->scout && self->live) || error_no_memory(err);
}

static void ask_archive(struct api *self, struct dialog *dialog)
{
    const struct archive_file *file = self->setup.file;
    struct about about = {self->setup.mode, .started_ns = self->started_ns};
    struct archive archive;

    if (file) {
        about.title = file->title;
        about.warnings = buffer_text(&file->warnings);
        archive = file->archive;
    } else {
        const struct plan *plan = agent_plan(self->setup.agent);

        about.title = plan->host;
        about.interval_ms = plan->selection->intervals_ms[0];
        archive = (struct archive){plan->history_path, .may_listen = about.mode == ABOUT_VIEW};
    }
    errands_ask(&self->errands, dialog, &about, &archive);
}

static void answer_status(struct api *self, struct dialog *dialog)
{
    struct agent *agent = self->setup.agent;
    struct json_answer answer = {STATUS_OK, {.limit = ERRANDS_MAX_ANSWER_BYTES}};

    status_add(&answer.bytes, agent ? sampler_health(agent_sampler(agent)) : NULL);
    dialog_answer(dialog, answer);
}

static void answer(struct api *self, struct dialog *dialog)
{
    struct error err;

    if (!prepare(self, &err))
        dialog_refuse(dialog, STATUS_UNAVAILABLE, err.message);
    else if (dialog->topic == TOPIC_STATUS)
        answer_status(self, dialog);
    else if (dialog->topic == TOPIC_LIVE && self->live)
        live_add(self->live, dialog);
    else if (dialog->topic == TOPIC_LIVE)
        dialog_refuse(dialog, STATUS_NOT_FOUND, "a file has no live stream");
    else if (dialog->topic == TOPIC_TREE && self->scout)
        scout_ask(self->scout, dialog);
    else
        ask_archive(self, dialog);
}

static struct dialog *empty_inbox(struct api *self)
{
    uv_mutex_lock(&self->mutex);
    struct dialog *first = self->first;
    self->first = NULL;
    self->inbox_count = 0;
    uv_mutex_unlock(&self->mutex);
    return first;
}

static void on_wake(uv_async_t *wake)
{
    for (struct dialog *dialog = empty_inbox(wake->data), *next; dialog; dialog = next) {
        next = dialog->next;
        answer(wake->data, dialog);
    }
}

void api_submit(struct api *api, struct dialog *dialog)
{
    uv_mutex_lock(&api->mutex);
    bool has_room = api->inbox_count < MAX_INBOX;
    if (has_room) {
        *(api->first ? &api->last->next : &api->first) = dialog;
        api->last = dialog;
        api->inbox_count++;
    }
    uv_mutex_unlock(&api->mutex);
    if (has_room)
        uv_async_send(&api->wake);
    else
        dialog_refuse(dialog, STATUS_UNAVAILABLE, "the agent does not answer");
}

void api_send(struct api *api, const struct round *round)
{
    if (api->live)
        live_send(api->live, round);
}

struct api *api_open(const struct api_setup *setup, struct error *err)
{
    struct api *api = malloc(sizeof *api);
    int status = UV_ENOMEM;

    if (api) {
        *api = (struct api){*setup, clock_utc_ns(), .wake = {.data = api}};
        status = uv_mutex_init(&api->mutex);
    }
    if (status == 0) {
        if ((status = uv_async_init(setup->loop, &api->wake, on_wake)) == 0)
            return api;
        uv_mutex_destroy(&api->mutex);
    }
    free(api);
    error_format(err, "cannot set up the API: %s", uv_strerror(status));
    return NULL;
}

static void on_closed(uv_handle_t *wake)
{
    struct api *api = wake->data;

    uv_mutex_destroy(&api->mutex);
    free(api);
}

void api_close(struct api *api)
{
    if (!api)
        return;
    for (struct dialog *dialog = empty_inbox(api), *next; dialog; dialog = next) {
        next = dialog->next;
        dialog_leave(dialog);
    }
    live_close(api->live);
    scout_close(api->scout);
    errands_drop(&api->errands);
    workers_close(api->errands.workers);
    uv_close((uv_handle_t *)&api->wake, on_closed);
}
