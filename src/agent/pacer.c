#include "agent/pacer.h"

#include "base/quantity.h"
#include "os/signals.h"

#include <inttypes.h>

enum {
    MAX_WAITING_VALUES = 20000, /* enough for a full request while another is under way */
    TICK_MS = 5,
    REFUSAL_MS = 200, /* a socket's refusal comes only after the write */
};

static void on_tick(uv_timer_t *timer)
{
    (void)timer; /* it only ends the loop's wait */
}

bool pacer_open(struct pacer *pacer, struct outputs *outputs, uint64_t patience_ms,
                struct error *err)
{
    int status = uv_loop_init(&pacer->loop);

    if (status != 0)
        return error_set(err, "cannot start: %s", uv_strerror(status));
    pacer->outputs = outputs;
    pacer->patience_ms = patience_ms;
    uv_timer_init(&pacer->loop, &pacer->tick);
    uv_timer_start(&pacer->tick, on_tick, TICK_MS, TICK_MS);
    outputs->context.loop = &pacer->loop;
    outputs->context.workers = pacer->workers = workers_open(&pacer->loop, err);
    outputs->context.is_replay = true;
    return pacer->workers != NULL;
}

void pacer_close(struct pacer *pacer)
{
    if (!pacer->outputs)
        return;
    uv_close((uv_handle_t *)&pacer->tick, NULL);
    uv_run(&pacer->loop, UV_RUN_DEFAULT);
    workers_close(pacer->workers);
    uv_run(&pacer->loop, UV_RUN_DEFAULT);
    uv_loop_close(&pacer->loop);
}

static bool has_patience(struct pacer *self, struct pace *pace, const struct output_health *health,
                         struct error *err)
{
    uint64_t settled = health->sink.values_sent + health->sink.values_dropped;
    uint64_t now_ms = uv_now(&self->loop);

    if (settled != pace->settled)
        *pace = (struct pace){settled, health->sink.errors};
    if (health->sink.errors > pace->errors && pace->failing_since_ms == 0)
        pace->failing_since_ms = now_ms;
    return pace->failing_since_ms == 0 || now_ms - pace->failing_since_ms < self->patience_ms ||
           error_set(err,
                     "%s has taken nothing for %s, so the replay is given up; --give-up TIME "
                     "waits longer",
                     health->name, quantity_duration(self->patience_ms).string);
}

/* Runs the loop until no output has more than its share waiting, or at the end anything. */
static bool wait_for_outputs(struct pacer *self, bool is_end, uint64_t linger_ms, struct error *err)
{
    uv_run(&self->loop, UV_RUN_NOWAIT);
    for (uint64_t busy_ms = uv_now(&self->loop); !signals_stop_is_requested();) {
        struct output_health health;
        bool is_busy = false;

        for (size_t position = 0; outputs_next_health(self->outputs, &position, &health);) {
            const struct sink_health *sink = &health.sink;

            if (is_end ? !sink->is_delivering
                       : sink->values_queued - sink->values_held <= MAX_WAITING_VALUES)
                continue;
            if (!has_patience(self, &self->paces[position - 1], &health, err))
                return false;
            is_busy = true;
        }
        if (is_busy)
            busy_ms = uv_now(&self->loop);
        else if (uv_now(&self->loop) - busy_ms >= linger_ms)
            break;
        uv_run(&self->loop, UV_RUN_ONCE);
    }
    return true;
}

bool pacer_keep_pace(struct pacer *pacer, struct error *err)
{
    return wait_for_outputs(pacer, false, 0, err);
}

static bool report(const struct pacer *self, const struct sink_plan *plan,
                   struct sink_health health)
{
    struct log *log = self->outputs->context.log;
    bool is_unconfirmed = plan->timing == SINK_TIMED_UNCONFIRMED;

    if (is_unconfirmed && health.errors > 0) {
        log_say(log, LOG_LEVEL_ERROR, "%s: datagrams were refused", plan->name);
        return false;
    }
    log_say(log, LOG_LEVEL_INFO, "%s: %" PRIu64 " values sent%s", plan->name, health.values_sent,
            is_unconfirmed ? "; UDP does not tell whether all arrived" : "");
    return health.values_dropped == 0;
}

bool pacer_drain(struct pacer *pacer, struct error *err)
{
    struct output_health health;
    bool is_whole = true;

    if (!wait_for_outputs(pacer, true, REFUSAL_MS, err))
        return false;
    for (size_t position = 0; outputs_next_health(pacer->outputs, &position, &health);)
        is_whole &= report(pacer, pacer->outputs->open[position - 1].plan, health.sink);
    return is_whole || error_set(err, "not all values were delivered");
}
