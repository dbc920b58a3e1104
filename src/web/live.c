#include "web/live.h"

#include "agent/sampler.h"
#include "web/demand.h"
#include "web/stream.h"

#include <stdlib.h>

enum { REVIEW_MS = 5000 };

struct live {
    struct agent *agent;
    bool may_collect;
    struct stream *streams[LIVE_MAX_STREAMS];
    size_t count;
    struct demand demand;
    uv_timer_t review; /* runs while anything is demanded */
};

struct live *live_open(uv_loop_t *loop, struct agent *agent, bool may_collect)
{
    struct live *live = malloc(sizeof *live);

    if (live) {
        *live = (struct live){agent, may_collect};
        uv_timer_init(loop, &live->review);
        live->review.data = live;
    }
    return live;
}

static void drop(struct live *self, size_t position)
{
    stream_close(self->streams[position]);
    self->streams[position] = self->streams[--self->count];
}

static void on_closed(uv_handle_t *handle)
{
    free(handle->data);
}

void live_close(struct live *live)
{
    if (!live)
        return;
    while (live->count > 0)
        drop(live, 0);
    demand_release(&live->demand);
    uv_close((uv_handle_t *)&live->review, on_closed);
}

static void drop_abandoned(struct live *self)
{
    for (size_t i = self->count; i-- > 0;) {
        if (stream_is_abandoned(self->streams[i]))
            drop(self, i);
    }
}

static void on_review(uv_timer_t *timer);

/* False if a path of the last stream found no room. */
static bool review(struct live *self)
{
    const struct plan *plan = agent_plan(self->agent);
    uint64_t now_ms = uv_now(self->review.loop);
    bool has_room = true;

    for (size_t i = 0; i < self->count; i++) {
        size_t count;
        const struct path *paths = stream_paths(self->streams[i], &count);

        has_room = true;
        for (size_t p = 0; p < count; p++)
            has_room &= demand_ask(&self->demand, paths[p], now_ms);
    }

    struct selection *selection = demand_review(&self->demand, plan->selection, now_ms);
    if (selection)
        sampler_select(agent_sampler(self->agent), &plan->sources, selection);
    selection_release(selection);
    if (!demand_is_settled(&self->demand))
        uv_timer_start(&self->review, on_review, REVIEW_MS, 0);
    return has_room;
}

static void on_review(uv_timer_t *timer)
{
    drop_abandoned(timer->data);
    review(timer->data);
}

void live_add(struct live *live, struct dialog *dialog)
{
    drop_abandoned(live);
    if (live->count == LIVE_MAX_STREAMS) {
        dialog_refuse(dialog, STATUS_UNAVAILABLE,
                      "too many live streams are open: the limit is 16");
        return;
    }

    struct stream *stream = stream_open(dialog);
    if (!stream)
        return;
    live->streams[live->count++] = stream;
    if (live->may_collect && !review(live))
        stream_notify(stream, "the open pages ask for more than 512 paths; some are not collected");
}

void live_send(struct live *live, const struct round *round)
{
    for (size_t i = live->count; i-- > 0;) {
        if (!stream_send(live->streams[i], round))
            drop(live, i);
    }
}
