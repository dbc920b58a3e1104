#include "sources/events/watcher.h"

#include "base/calendar.h"
#include "os/clock.h"
#include "sources/events/streams.h"
#include "sources/events/tally.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum {
    OPENING_WAIT_MS = 3000,
    FIRST_PAUSE_MS = 500,
    MAX_PAUSE_MS = 30000,
    MIN_LAG_MS = 500,
    MAX_NOTICE_BYTES = 16 << 10,
    /* Between rounds, windows are closed only once they are older than any round would ask for. */
    BACKLOG_MS = 4 * EVENT_STREAM_DELAY_MS,
};

#define NO_PROGRESS INT64_MIN

enum state { STOPPED, OPENING, RUNNING, FAILED };

struct watcher {
    struct settings *memory;
    struct synthetic synthetic;
    struct log log;  /* the thread's, which keeps notices */
    bool has_damage; /* the thread's too */
    struct tally *tally;
    uv_thread_t thread;
    bool has_thread;
    int64_t read_ns; /* the time of the last read */

    uv_mutex_t lock; /* for all below, and the tally */
    uv_cond_t changed;
    enum state state;
    bool should_stop;
    struct query_run *run; /* while RUNNING */
    struct event_handler handler;
    int64_t progress_ns;
    int64_t lag_ns;
    struct event_counts former_counts; /* of the runs before this one */
    struct error failure;
    struct buffer notices; /* each ended by NUL */
    size_t passed_size;    /* of those that have been passed on */
};

/* --- The thread ----------------------------------------------------------------------------- */

static void on_event(void *context, const struct event *event)
{
    struct watcher *self = context;

    uv_mutex_lock(&self->lock);
    self->handler.on_event(self->handler.context, event);
    uv_mutex_unlock(&self->lock);
}

static void on_transfer(void *context, const struct transfer *transfer)
{
    struct watcher *self = context;

    uv_mutex_lock(&self->lock);
    self->handler.on_transfer(self->handler.context, transfer);
    uv_mutex_unlock(&self->lock);
}

static void on_progress(void *context, int64_t time_ns)
{
    struct watcher *self = context;
    int64_t backlog_ns = clock_utc_ns() - BACKLOG_MS * NS_PER_MS;

    uv_mutex_lock(&self->lock);
    self->progress_ns = time_ns;
    query_run_progress(self->run, time_ns < backlog_ns ? time_ns : backlog_ns);
    uv_mutex_unlock(&self->lock);
}

static void on_lost(void *context, uint64_t count)
{
    struct watcher *self = context;

    uv_mutex_lock(&self->lock);
    self->former_counts.lost += count;
    uv_mutex_unlock(&self->lock);
}

static void on_damage(void *context, const struct error *cause)
{
    struct watcher *self = context;

    log_warn_once(&self->log, &self->has_damage,
                  "%s; the like are skipped, and counted in Events Lost", cause->message);
}

/* A stream that fails is opened again and again, and says the same each time. */
static void keep_notice(void *context, enum log_level level, const char *message)
{
    struct watcher *self = context;
    bool is_new = true;

    (void)level;
    uv_mutex_lock(&self->lock);
    if (self->passed_size == self->notices.size && self->passed_size > MAX_NOTICE_BYTES / 2) {
        buffer_truncate(&self->notices, 0);
        self->passed_size = 0;
    }
    for (struct text rest = buffer_text(&self->notices), kept; text_next_part(&rest, '\0', &kept);)
        is_new &= !text_is(kept, message);
    if (is_new)
        buffer_add(&self->notices, (struct text){message, strlen(message) + 1});
    uv_mutex_unlock(&self->lock);
}

static void add_counts(struct event_counts *sum, const struct query_run *run)
{
    struct event_counts counts = run ? query_run_counts(run).rows : (struct event_counts){0};

    sum->seen += counts.seen;
    sum->lost += counts.lost;
    sum->late += counts.late;
}

static void change_state(struct watcher *self, enum state state)
{
    self->state = state;
    uv_cond_broadcast(&self->changed);
}

/* With the lock held, as are the two below. It lets go of it for whatever can block. */
static enum pump_step pump(struct watcher *self, struct events *events, struct error *err)
{
    const struct event_handler handler = {self->handler.on_event ? on_event : NULL,
                                          self->handler.on_transfer ? on_transfer : NULL,
                                          on_progress,
                                          on_lost,
                                          on_damage,
                                          self};

    uv_mutex_unlock(&self->lock);
    enum pump_step step = events_pump(events, &handler, err);
    uv_mutex_lock(&self->lock);

    if (query_run_failure(self->run)) {
        *err = *query_run_failure(self->run);
        return PUMP_FAILED;
    }
    return step;
}

/* Returns when told to stop, or with false on a failure. */
static bool follow_stream(struct watcher *self, struct error *err)
{
    enum pump_step step = PUMP_FAILED;

    uv_mutex_unlock(&self->lock);
    struct events *events = events_open(&self->synthetic.events, self->synthetic.from, err);
    uv_mutex_lock(&self->lock);

    if (events && (self->run = tally_start(self->tally, err))) {
        self->handler = query_run_handler(self->run);
        self->progress_ns = NO_PROGRESS;
        change_state(self, RUNNING);
        while ((step = pump(self, events, err)) == PUMP_MORE && !self->should_stop)
            continue;
    }
    uv_mutex_unlock(&self->lock);
    events_close(events);
    uv_mutex_lock(&self->lock);

    /* After the end of a file, time goes on and nothing happens. */
    self->progress_ns = step == PUMP_END ? INT64_MAX : self->progress_ns;
    while (step == PUMP_END && !self->should_stop)
        uv_cond_wait(&self->changed, &self->lock);

    add_counts(&self->former_counts, self->run);
    self->run = NULL;
    tally_stop(self->tally);
    return step != PUMP_FAILED;
}

static bool wait_until(struct watcher *self, uint64_t deadline_ns)
{
    uint64_t now_ns = clock_monotonic_ns();

    return now_ns < deadline_ns &&
           uv_cond_timedwait(&self->changed, &self->lock, deadline_ns - now_ns) == 0;
}

static void watch(void *context)
{
    struct watcher *self = context;
    uint64_t pause_ms = FIRST_PAUSE_MS;
    struct error err;

    uv_mutex_lock(&self->lock);
    for (uint64_t start_ns = clock_monotonic_ns(); !self->should_stop && !follow_stream(self, &err);
         start_ns = clock_monotonic_ns()) {
        if (clock_monotonic_ns() - start_ns > MAX_PAUSE_MS * NS_PER_MS) /* it had recovered */
            pause_ms = FIRST_PAUSE_MS;

        uint64_t deadline_ns = clock_monotonic_ns() + pause_ms * NS_PER_MS;
        self->failure = err;
        change_state(self, FAILED);
        while (!self->should_stop && wait_until(self, deadline_ns))
            continue;
        pause_ms = 2 * pause_ms < MAX_PAUSE_MS ? 2 * pause_ms : MAX_PAUSE_MS;
    }
    change_state(self, STOPPED);
    uv_mutex_unlock(&self->lock);
}

/* --- Its owner ------------------------------------------------------------------------------ */

struct watcher *watcher_new(const struct synthetic *synthetic, struct error *err)
{
    struct watcher *self = calloc(1, sizeof *self);

    if (!self || uv_mutex_init(&self->lock) != 0 || uv_cond_init(&self->changed) != 0) {
        free(self);
        error_no_memory(err);
        return NULL;
    }
    self->lag_ns = MIN_LAG_MS * NS_PER_MS;
    self->log = (struct log){LOG_LEVEL_INFO, keep_notice, self};
    self->notices.limit = MAX_NOTICE_BYTES;
    if (!(self->memory = settings_new()) ||
        !synthetic_copy(self->memory, synthetic, &self->synthetic)) {
        error_no_memory(err);
    } else if ((self->tally = tally_new(&self->synthetic, err))) {
        self->synthetic.events.scan = *tally_scan(self->tally);
        self->synthetic.events.log = &self->log;
        return self;
    }
    watcher_free(self, 0);
    return NULL;
}

static void ask_to_stop(struct watcher *self)
{
    self->should_stop = true;
    uv_cond_broadcast(&self->changed);
}

void watcher_stop(struct watcher *watcher)
{
    uv_mutex_lock(&watcher->lock);
    ask_to_stop(watcher);
    uv_mutex_unlock(&watcher->lock);
}

/* With the lock held. False if the thread is still there at the deadline. */
static bool join(struct watcher *self, uint64_t deadline_ns)
{
    while (self->state != STOPPED && wait_until(self, deadline_ns))
        continue;
    if (self->state == STOPPED && self->has_thread) {
        uv_thread_join(&self->thread);
        self->has_thread = false;
    }
    return !self->has_thread;
}

void watcher_free(struct watcher *watcher, uint64_t deadline_ns)
{
    if (!watcher)
        return;
    watcher_stop(watcher);
    uv_mutex_lock(&watcher->lock);
    bool has_ended = join(watcher, deadline_ns);
    uv_mutex_unlock(&watcher->lock);
    if (!has_ended)
        return;
    tally_free(watcher->tally);
    settings_free(watcher->memory);
    buffer_release(&watcher->notices);
    uv_cond_destroy(&watcher->changed);
    uv_mutex_destroy(&watcher->lock);
    free(watcher);
}

const struct schema *watcher_schema(const struct watcher *watcher)
{
    return tally_schema(watcher->tally);
}

/* So that no event after the first read is missed, that waits for the stream to open. */
static void start(struct watcher *self)
{
    uint64_t deadline_ns = clock_monotonic_ns() + OPENING_WAIT_MS * NS_PER_MS;

    if (!join(self, deadline_ns))
        return;
    self->should_stop = false;
    self->state = OPENING;
    self->has_thread = uv_thread_create(&self->thread, watch, self) == 0;
    if (!self->has_thread) {
        self->state = STOPPED;
        error_format(&self->failure, "cannot start a thread");
    }
    while (self->state == OPENING && wait_until(self, deadline_ns))
        continue;
}

/* A round takes the windows up to a steady lag before its own time, and not all that have closed.
 * Else the stream's jitter would give one round two windows, and the next none. */
static int64_t windows_end_ns(struct watcher *self, int64_t time_ns)
{
    if (self->progress_ns >= time_ns - self->lag_ns)
        return time_ns - self->lag_ns;
    if (self->progress_ns >= time_ns - EVENT_STREAM_DELAY_MS * NS_PER_MS)
        self->lag_ns = time_ns - self->progress_ns;
    return self->progress_ns;
}

void watcher_read(struct watcher *watcher, struct reading *reading)
{
    const struct schema *schema = watcher_schema(watcher);
    int64_t time_ns = reading_question(reading).time_ns;
    struct frame *frame;

    uv_mutex_lock(&watcher->lock);
    /* After the clock was set back, every event would be late. */
    if (time_ns < watcher->read_ns - BACKLOG_MS * NS_PER_MS)
        ask_to_stop(watcher);
    watcher->read_ns = time_ns;
    if (watcher->should_stop || watcher->state == STOPPED)
        start(watcher);
    while (watcher->passed_size < watcher->notices.size) {
        const char *notice = watcher->notices.data + watcher->passed_size;

        reading_notice(reading, notice, schema->name);
        watcher->passed_size += strlen(notice) + 1;
    }

    if (watcher->state == FAILED || watcher->state == STOPPED)
        reading_problem(reading, &watcher->failure, "%s", schema->name);
    else if (watcher->run && watcher->progress_ns != NO_PROGRESS &&
             (frame = reading_frame(reading, schema)))
        tally_fill(watcher->tally, windows_end_ns(watcher, time_ns), frame);
    for (struct error warning; tally_next_warning(watcher->tally, &warning);)
        reading_notice(reading, warning.message, schema->name);
    uv_mutex_unlock(&watcher->lock);
}

struct event_counts watcher_counts(struct watcher *watcher)
{
    uv_mutex_lock(&watcher->lock);
    struct event_counts counts = watcher->former_counts;
    add_counts(&counts, watcher->run);
    uv_mutex_unlock(&watcher->lock);
    return counts;
}
