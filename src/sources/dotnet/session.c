#include "sources/dotnet/session.h"

#include "base/calendar.h"
#include "base/hash.h"
#include "sources/dotnet/reports.h"

#include <inttypes.h>

enum {
    START_MS = 15000, /* the application's own code runs before the answer */
    STOP_MS = 5000,
    QUIET_MS = 50, /* a runtime writes every 100 ms, and then all that it has */
    FIRST_PAUSE_MS = 1000,
    MAX_DOUBLINGS = 6,
    HEALTHY_MS = 60000, /* a session that has lasted this long makes up for earlier failures */
    MISSED_BEATS = 3,
    BEAT_GRACE_MS = 5000,
    PAUSE_MS =
        700, /* of the second between two readings of meters; the rest is for a stop to arrive */
    SETTLED_MS = 8000, /* by then meters that are on have been read several times */
};

void dotnet_back_off(struct dotnet_backoff *backoff, uint64_t now_ms)
{
    backoff->until_ms = now_ms + ((uint64_t)FIRST_PAUSE_MS << backoff->failures);
    backoff->failures += backoff->failures < MAX_DOUBLINGS;
}

/* A runtime sets its clock once, when the session starts. */
static int64_t clock_step_ns(const struct dotnet_session *self)
{
    struct clock_pair now = {clock_utc_ns(), clock_monotonic_ns()};

    if (!clock_was_set(self->started, now))
        return 0;
    return now.utc_ns - self->started.utc_ns -
           (int64_t)(now.monotonic_ns - self->started.monotonic_ns);
}

/* An event can come late, so its own time counts. */
static void follow_readings(struct dotnet_session *self, const struct nettrace_event *event)
{
    if (!self->readings.are_on || !text_is(event->kind->provider, DOTNET_METRICS_PROVIDER))
        return;
    if (event->kind->id == DOTNET_INTERVAL_START) {
        self->readings = (struct dotnet_readings){.are_on = true};
    } else if (event->kind->id == DOTNET_INTERVAL_STOP) {
        uint64_t since_start_ns = (uint64_t)event->time_ns - (uint64_t)self->started.utc_ns;
        uint64_t ended_ms = (self->started.monotonic_ns + since_start_ns) / NS_PER_MS;

        self->readings = (struct dotnet_readings){true, true, ended_ms + PAUSE_MS};
    }
}

static void tell_events(struct dotnet_session *self)
{
    const struct dotnet_listener *listener = &self->port->listener;
    uint64_t lost = nettrace_take_lost(self->reader);
    int64_t step_ns = clock_step_ns(self);

    if (lost > 0)
        listener->on_lost(listener->context, lost);
    for (struct nettrace_event event; nettrace_next(self->reader, &event); self->events++) {
        follow_readings(self, &event);
        event.time_ns += step_ns;
        listener->on_event(listener->context, &event);
    }
}

/* A damaged stream is still read to its end, and thrown away. */
static void on_stream(void *context, struct bytes bytes)
{
    struct dotnet_session *self = context;

    if (!self->reader)
        return;
    self->heard_ms = drainer_now_ms();
    self->holds_events = true;

    bool is_whole = nettrace_push(self->reader, bytes, &self->trouble);
    tell_events(self);
    if (is_whole)
        return;
    error_prefix(&self->trouble, "its stream of events");
    self->has_trouble = true;
    nettrace_free(self->reader);
    self->reader = NULL;
}

static void flush(struct dotnet_session *self)
{
    if (self->reader) {
        nettrace_flush(self->reader);
        tell_events(self);
    }
    self->holds_events = false;
}

static void announce(const struct dotnet_session *self, bool is_running)
{
    const struct dotnet_listener *listener = &self->port->listener;

    if (listener->on_change)
        listener->on_change(listener->context, self->number, is_running);
}

void dotnet_session_drop(struct dotnet_session *session)
{
    flush(session);
    if (session->state >= DOTNET_RUNNING)
        announce(session, false);
    exchange_close(session->stream);
    exchange_close(session->stop);
    nettrace_free(session->reader);
    session->stream = session->stop = NULL;
    session->reader = NULL;
    session->state = DOTNET_IDLE;
}

static void start(struct dotnet_session *self, uint64_t now_ms)
{
    const struct exchange_setup setup = {&self->port->line, now_ms + START_MS, on_stream, self};
    struct buffer request = {.limit = DOTNET_IPC_MAX_SIZE};

    self->started = (struct clock_pair){clock_utc_ns(), clock_monotonic_ns()};
    snprintf(self->client, sizeof self->client, "tacho-%016" PRIx64,
             hash_pair((uint64_t)uv_os_getpid(), self->started.monotonic_ns));
    self->form = self->port->form;
    dotnet_wish_ask(&self->wish, self->form, self->client, &request);
    self->stream = exchange_new(&setup, &request);
    self->reader = nettrace_new();
    self->key = self->wish.key;
    self->events = 0;
    self->stop_by_ms = 0;
    self->readings = (struct dotnet_readings){self->wish.reads_meters, false, now_ms + PAUSE_MS};
    self->state = DOTNET_STARTING;
}

static void await_start(struct dotnet_session *self, struct drainer_turn *turn)
{
    struct cursor body;
    struct error err;
    enum exchange_state state = exchange_step(self->stream, turn, &body, &err);

    if (state == EXCHANGE_GRANTED) {
        self->id = cursor_u64(&body);
        self->granted_ms = turn->now_ms;
        self->state = DOTNET_RUNNING;
        announce(self, true);
    } else if (state == EXCHANGE_UNKNOWN && self->form != DOTNET_IPC_PLAIN) {
        self->port->form = self->form + 1;
        dotnet_session_drop(self);
    } else if (state != EXCHANGE_WAITING) {
        error_format(&self->trouble, "cannot listen to its events: %s", err.message);
        self->has_trouble = true;
        if (state == EXCHANGE_LATE && self->readings.are_on)
            return;
        dotnet_back_off(&self->backoff, turn->now_ms);
        dotnet_session_drop(self);
    }
}

static void stop(struct dotnet_session *self, uint64_t now_ms)
{
    const struct exchange_setup setup = {&self->port->line, now_ms + STOP_MS};
    struct buffer request = {.limit = DOTNET_IPC_MAX_SIZE};

    dotnet_ipc_ask_stop(&request, self->id);
    self->stop = exchange_new(&setup, &request);
    self->stop_by_ms = setup.deadline_ms;
    self->state = DOTNET_STOPPING;
}

/* Before .NET 8, any tool that stops listening to EventCounters turns them off for all. */
static bool has_fallen_silent(const struct dotnet_session *self, struct drainer_turn *turn)
{
    return self->wish.heartbeat_ms > 0 && self->events > 0 &&
           drainer_is_due(turn,
                          self->heard_ms + MISSED_BEATS * self->wish.heartbeat_ms + BEAT_GRACE_MS);
}

/* No reading shows in a damaged stream, or where the application has no meters. And readings that
 * have long ceased were turned off by another tool, unless the application is suspended. */
static bool may_stop(const struct dotnet_session *self, struct drainer_turn *turn)
{
    if (!self->readings.are_on)
        return true;
    if (self->holds_events || !drainer_is_due(turn, self->stop_by_ms))
        return false;
    if (turn->now_ms < self->readings.pause_until_ms)
        return true;
    if (!self->reader || self->events == 0)
        return self->port->is_closing || drainer_is_due(turn, self->granted_ms + SETTLED_MS);
    return self->readings.is_past_first && drainer_is_due(turn, self->heard_ms + SETTLED_MS);
}

/* A stream that just ends is no trouble: mostly its process is ending too. */
static void keep_running(struct dotnet_session *self, struct drainer_turn *turn)
{
    bool has_ended = exchange_has_ended(self->stream);

    if (self->holds_events && drainer_is_due(turn, self->heard_ms + QUIET_MS))
        flush(self);
    if (turn->now_ms > self->started.monotonic_ns / NS_PER_MS + HEALTHY_MS)
        self->backoff.failures = 0;

    bool is_unwanted =
        !self->reader || self->key != self->wish.key || has_fallen_silent(self, turn);
    if (!has_ended && !(is_unwanted && may_stop(self, turn)))
        return;
    if (has_ended || !self->reader)
        dotnet_back_off(&self->backoff, turn->now_ms);
    if (has_ended)
        dotnet_session_drop(self);
    else
        stop(self, turn->now_ms);
}

/* The runtime writes out all that it still has before it answers. */
static void await_stop(struct dotnet_session *self, struct drainer_turn *turn)
{
    struct cursor body;
    struct error err;
    enum exchange_state state = exchange_step(self->stop, turn, &body, &err);
    bool has_ended = state != EXCHANGE_WAITING && exchange_has_ended(self->stream);
    bool can_be_cut_off = !self->readings.are_on || state == EXCHANGE_GRANTED;

    if (has_ended || (can_be_cut_off && drainer_is_due(turn, self->stop_by_ms))) {
        dotnet_session_drop(self);
    } else if (!can_be_cut_off && state == EXCHANGE_FAILED) {
        exchange_close(self->stop);
        self->stop = NULL;
        self->state = DOTNET_RUNNING; /* until another try, after the deadline of this one */
    }
}

bool dotnet_session_has_work(const struct dotnet_session *session, uint64_t now_ms)
{
    if (session->state == DOTNET_IDLE)
        return session->wish.key != 0 && now_ms >= session->backoff.until_ms;
    return session->state == DOTNET_RUNNING && session->key != session->wish.key;
}

void dotnet_session_step(struct dotnet_session *session, struct drainer_turn *turn)
{
    enum dotnet_session_state former;

    do {
        former = session->state;
        if (former == DOTNET_STARTING)
            await_start(session, turn);
        else if (former == DOTNET_RUNNING)
            keep_running(session, turn);
        else if (former == DOTNET_STOPPING)
            await_stop(session, turn);
        else if (dotnet_session_has_work(session, turn->now_ms))
            start(session, turn->now_ms);
    } while (session->state != former);
    turn->is_busy |= session->state != DOTNET_IDLE;
}

const struct error *dotnet_session_trouble(struct dotnet_session *session)
{
    bool has_trouble = session->has_trouble && session->wish.key != 0;

    session->has_trouble = has_trouble && !(session->state == DOTNET_RUNNING && session->reader);
    return has_trouble ? &session->trouble : NULL;
}
