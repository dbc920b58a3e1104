#include "sinks/delivery/spool.h"

#include "base/fault.h"
#include "os/clock.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_DIR_BYTES = 2000,
    TIDY_EVERY_MS = 24 * 3600 * 1000,
    LAST_WRITE_MS = 400, /* with the flush before it, within the time that a stop may take */
};

const struct option_def spool_option_defs[] = {
    {"dir", OPTION_NAME, offsetof(struct spool_options, dir), 0, MAX_DIR_BYTES},
    {"max", OPTION_SIZE, offsetof(struct spool_options, max_bytes), 64 << 10, UINT64_C(16) << 30},
    {NULL},
};

const struct spool_options spool_defaults = {.max_bytes = 256 << 20};

enum turn { TURN_NONE, TURN_USER, TURN_TIDY, TURN_CLOSE };

struct spool {
    struct workers *workers;
    struct log *log;
    uv_timer_t timer; /* for tidying, and at the end the deadline */
    struct job job;
    struct spool_user *users; /* as they joined */
    uint64_t last_ticket;
    uint64_t max_bytes;
    struct fault fault;
    bool wants_tidy;
    bool is_closing;

    /* The worker's, during a turn. */
    enum turn turn;
    struct spool_user *user;
    struct spool_rules rules;
    struct spool_folder *folder;
    struct error remark, failure;
    char dir[];
};

static void take_turn(void *context)
{
    struct spool *self = context;

    self->remark.message[0] = self->failure.message[0] = '\0';
    if (self->turn == TURN_CLOSE) {
        spool_folder_close(self->folder);
        return;
    }
    if (!self->folder)
        self->folder = spool_folder_open(self->dir, &self->rules, &self->remark, &self->failure);
    if (self->folder && self->turn == TURN_USER)
        self->user->work(self->user->context, self->folder);
    else if (self->folder)
        spool_folder_tidy(self->folder, clock_utc_ns(), &self->remark);
}

static bool is_first_of_key(const struct spool *self, const struct spool_user *user)
{
    const struct spool_user *first = self->users;

    while (first->key != user->key)
        first = first->next;
    return first == user;
}

static struct spool_user *next_in_line(const struct spool *self)
{
    struct spool_user *next = NULL;

    for (struct spool_user *user = self->users; user; user = user->next) {
        if (user->ticket > 0 && (!next || user->ticket < next->ticket) &&
            is_first_of_key(self, user))
            next = user;
    }
    return next;
}

static void start_turn(struct spool *self)
{
    if (self->turn != TURN_NONE)
        return;
    if ((self->user = next_in_line(self))) {
        self->turn = TURN_USER;
        self->user->ticket = 0;
    } else if (self->is_closing && !self->users) {
        self->turn = TURN_CLOSE;
    } else if (self->wants_tidy && !self->is_closing) {
        self->turn = TURN_TIDY;
        self->wants_tidy = false;
    } else {
        return;
    }
    self->rules = (struct spool_rules){self->max_bytes};
    for (const struct spool_user *user = self->users;
         user && self->rules.key_count < SPOOL_MAX_KEYS; user = user->next)
        self->rules.keys[self->rules.key_count++] = user->key;
    workers_submit(self->workers, &self->job);
}

static void on_closed(uv_handle_t *timer)
{
    free(timer->data);
}

static void report(struct spool *self)
{
    struct error cause;

    if (!self->folder) {
        error_format(&cause, "%s; queueing in memory only", self->failure.message);
        fault_raise(&self->fault, self->log, "spool", cause.message);
        return;
    }
    fault_clear(&self->fault, self->log, "spool");
    if (self->remark.message[0] != '\0')
        log_say(self->log, LOG_LEVEL_WARNING, "spool: %s", self->remark.message);
}

static void on_turn_over(void *context)
{
    struct spool *self = context;

    if (self->turn == TURN_CLOSE) {
        uv_close((uv_handle_t *)&self->timer, on_closed);
        return;
    }
    report(self);
    if (self->turn == TURN_USER)
        self->user->done(self->user->context, self->folder != NULL);
    self->turn = TURN_NONE;
    start_turn(self);
}

static void on_tidy_due(uv_timer_t *timer)
{
    struct spool *self = timer->data;

    self->wants_tidy = true;
    start_turn(self);
}

/* From the loop, so that all who are about to join have, and their files are no orphans. */
static void tidy_soon(struct spool *self)
{
    uv_timer_start(&self->timer, on_tidy_due, 0, TIDY_EVERY_MS);
}

struct spool *spool_open(const struct spool_options *options, const struct sink_context *context)
{
    size_t dir_size = strlen(options->dir) + 1;
    struct spool *self = malloc(sizeof *self + dir_size);

    if (!self)
        return NULL;
    *self = (struct spool){context->workers, context->log, .job = {take_turn, on_turn_over, self},
                           .max_bytes = options->max_bytes};
    memcpy(self->dir, options->dir, dir_size);
    uv_timer_init(context->loop, &self->timer);
    self->timer.data = self;
    tidy_soon(self);
    return self;
}

static void on_deadline(uv_timer_t *timer)
{
    struct spool *self = timer->data;

    log_say(self->log, LOG_LEVEL_WARNING,
            "spool: no answer from %s; what is not yet written there may be lost", self->dir);
}

void spool_close(struct spool *spool)
{
    if (!spool)
        return;
    spool->is_closing = true;
    uv_update_time(spool->timer.loop);
    uv_timer_start(&spool->timer, on_deadline, SINK_FLUSH_MS + LAST_WRITE_MS, 0);
    start_turn(spool);
}

const char *spool_dir(const struct spool *spool)
{
    return spool->dir;
}

void spool_set_max(struct spool *spool, uint64_t max_bytes)
{
    if (max_bytes < spool->max_bytes)
        tidy_soon(spool);
    spool->max_bytes = max_bytes;
}

static struct spool_user **link_to(struct spool *self, const struct spool_user *user)
{
    struct spool_user **link = &self->users;

    while (*link != user)
        link = &(*link)->next;
    return link;
}

void spool_join(struct spool *spool, struct spool_user *user)
{
    user->next = NULL;
    user->ticket = 0;
    *link_to(spool, NULL) = user;
}

void spool_ask(struct spool *spool, struct spool_user *user)
{
    user->ticket = ++spool->last_ticket;
    start_turn(spool);
}

void spool_leave(struct spool *spool, struct spool_user *user)
{
    *link_to(spool, user) = user->next;
    start_turn(spool);
}
