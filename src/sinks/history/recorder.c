/* The loop only copies each round into a batch. A job then takes that batch to the writer, while
 * the next one fills. */
#include "sinks/history/recorder.h"

#include "base/fault.h"
#include "history/writer.h"
#include "os/signals.h"
#include "sinks/history/converter.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    COMMIT_MS = 3000, /* leaves the disk 2 s of the 5 that a crash may cost */
    MAX_QUEUE_BYTES = 32 << 20,
    PATIENT_CLOSE_MS = 60000, /* when nobody has asked the program to stop */
};

struct recorder {
    char *path;
    bool *is_whole;
    struct log *log;
    struct workers *workers;
    uv_timer_t timer; /* until the next commit is allowed; when closing, the deadline */
    struct store_limits limits;
    struct batch_memory memory;
    struct batch queue;
    struct writer_counts counts; /* as of the last job */
    uint64_t given;              /* samples */
    uint64_t refused;
    uint64_t errors;
    struct fault write_fault;
    struct fault queue_fault;
    bool is_dry_run;
    bool needs_commit;
    bool is_busy;
    bool is_closing;

    /* The worker has these while it is busy. */
    struct job job;
    struct writer *writer;
    struct batch batch;
    enum { ERRAND_ADD, ERRAND_COMMIT, ERRAND_FINISH } errand;
    bool has_succeeded;
    struct error err;
};

static void free_recorder(struct recorder *self)
{
    writer_free(self->writer);
    batch_release(&self->queue);
    batch_release(&self->batch);
    free(self->memory.serials);
    free(self->path);
    free(self);
}

static void on_timer_closed(uv_handle_t *timer)
{
    free_recorder(timer->data);
}

static void run_errand(void *context)
{
    struct recorder *self = context;

    self->has_succeeded = writer_add(self->writer, &self->batch, &self->err);
    if (self->errand == ERRAND_COMMIT)
        self->has_succeeded &= writer_commit(self->writer, &self->err);
    if (self->errand == ERRAND_FINISH)
        self->has_succeeded &= writer_finish(self->writer, &self->err);
    batch_clear(&self->batch);
}

static void on_timer(uv_timer_t *timer);

static void start_errand(struct recorder *self)
{
    bool commits = self->needs_commit && !uv_is_active((uv_handle_t *)&self->timer);
    struct batch empty = self->batch;

    if (!self->is_closing && !commits && self->queue.round_count == 0)
        return;
    self->errand = self->is_closing ? ERRAND_FINISH : commits ? ERRAND_COMMIT : ERRAND_ADD;
    if (self->errand == ERRAND_COMMIT) {
        self->needs_commit = false;
        uv_timer_start(&self->timer, on_timer, COMMIT_MS, 0);
    }
    self->batch = self->queue;
    self->queue = empty;
    self->is_busy = true;
    writer_set_limits(self->writer, self->limits);
    workers_submit(self->workers, &self->job);
}

static void on_timer(uv_timer_t *timer)
{
    struct recorder *self = timer->data;

    if (!self->is_closing) {
        if (!self->is_busy)
            start_errand(self);
        return;
    }
    /* The job may yet end, and then frees the recorder. */
    log_say(self->log, LOG_LEVEL_WARNING, "%s: the disk is slow, and the last rounds may be lost",
            self->path);
}

static void say_what_is_lost(struct recorder *self)
{
    if (self->is_whole)
        *self->is_whole = self->given == self->counts.saved;
    if (self->given > self->counts.saved)
        log_say(self->log, LOG_LEVEL_WARNING, "%s: %" PRIu64 " values were not recorded",
                self->path, self->given - self->counts.saved);
}

static void on_errand_done(void *context)
{
    struct recorder *self = context;

    self->is_busy = false;
    self->counts = writer_counts(self->writer);
    if (!self->has_succeeded) {
        self->errors++;
        self->needs_commit = true;
        fault_raise(&self->write_fault, self->log, self->path, self->err.message);
    } else if (self->errand != ERRAND_ADD) {
        fault_clear(&self->write_fault, self->log, self->path);
    }
    if (self->errand == ERRAND_FINISH)
        say_what_is_lost(self);
    if (self->errand == ERRAND_FINISH ||
        (self->is_closing && !uv_is_active((uv_handle_t *)&self->timer)))
        uv_close((uv_handle_t *)&self->timer, on_timer_closed);
    else
        start_errand(self);
}

/* A file that will never do stops the start. Any other trouble is for the first commit to tell. */
static bool open_file(struct recorder *self, const struct recorder_options *options,
                      struct error *err)
{
    bool is_refused;

    return writer_open(self->writer, &is_refused, err) ||
           (options->mode == RECORDER_HISTORY && !is_refused);
}

static void renew(void *sink, const void *plan_options)
{
    const struct recorder_options *options = plan_options;
    struct recorder *self = sink;

    self->limits = (struct store_limits){options->keep_ms, options->max_bytes};
    self->is_whole = options->is_whole;
}

static void *open_recorder(const void *plan_options, const struct sink_context *context,
                           struct error *err)
{
    const struct recorder_options *options = plan_options;
    struct recorder *self = calloc(1, sizeof *self);

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    self->path = text_duplicate(text_from(options->path));
    self->writer = writer_new(&(struct store_options){
        options->path, options->mode == RECORDER_HISTORY, options->may_replace});
    self->is_dry_run = context->is_dry_run;
    if (!self->path || !self->writer) {
        error_no_memory(err);
    } else if (context->is_dry_run || context->is_reload || open_file(self, options, err)) {
        self->log = context->log;
        self->workers = context->workers;
        self->job = (struct job){run_errand, on_errand_done, self};
        renew(self, options);
        uv_timer_init(context->loop, &self->timer);
        self->timer.data = self;
        return self;
    }
    free_recorder(self);
    return NULL;
}

static void take(struct recorder *self, const struct round *round, bool is_priming)
{
    if (self->is_dry_run)
        return;
    self->given += round->sample_count;
    if (batch_size(&self->queue) > MAX_QUEUE_BYTES ||
        !batch_add(&self->queue, &self->memory, round, is_priming)) {
        self->refused += round->sample_count;
        fault_raise(&self->queue_fault, self->log, self->path,
                    "the disk does not keep up, so rounds past the limit of 32 MB are dropped");
        return;
    }
    fault_clear(&self->queue_fault, self->log, self->path);
    self->needs_commit = true;
    if (!self->is_busy)
        start_errand(self);
}

static bool send_round(void *sink, const struct round *round, struct error *err)
{
    (void)err;
    take(sink, round, false);
    return true;
}

static void prime(void *sink, const struct round *round)
{
    take(sink, round, true);
}

static struct sink_health health(const void *sink)
{
    const struct recorder *self = sink;
    uint64_t dropped = self->refused + self->counts.dropped;

    return (struct sink_health){self->counts.saved,
                                dropped,
                                self->given - self->counts.saved - dropped,
                                self->counts.bytes,
                                self->errors,
                                mishap_later(&self->write_fault.last, &self->queue_fault.last)};
}

static void close_recorder(void *sink)
{
    struct recorder *self = sink;

    if (self->is_dry_run) {
        uv_close((uv_handle_t *)&self->timer, on_timer_closed);
        return;
    }
    self->is_closing = true;
    uv_timer_start(&self->timer, on_timer,
                   signals_stop_is_requested() ? SINK_FLUSH_MS : PATIENT_CLOSE_MS, 0);
    if (!self->is_busy)
        start_errand(self);
}

static const struct sink_class recorder_class = {
    .open = open_recorder,
    .send = send_round,
    .health = health,
    .close = close_recorder,
    .prime = prime,
    .renew = renew,
};

struct sink_plan recorder_plan(const struct recorder_options *options)
{
    return (struct sink_plan){options->mode == RECORDER_CONVERT ? &converter_class
                                                                : &recorder_class,
                              options, options->path};
}
