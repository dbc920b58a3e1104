/* While the receiver keeps up, batches pass through memory. Once it does not, all that is in
 * memory is written in order, and so is each later round, until the sender has read its way to the
 * end of the files. The disk gets one errand at a time, which does whatever is due. */
#include "sinks/delivery/spill.h"

#include "base/fault.h"
#include "sinks/delivery/spool.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LATE_MS = 500, /* a receiver that keeps a batch waiting this long is not keeping up */
    /* A disk that takes longer over an errand is passed by. It is longer than the flush of an
     * output that this one replaces, which has its turn first. */
    PATIENCE_MS = SINK_FLUSH_MS + 500,
    ORDER_PATIENCE_MS = 60000, /* the same, for a receiver that refuses what is out of order */
    RETRY_MS = 2000,
    MIRRORED_LANES = 3,
};

/* Positions: released <= loaded <= end. Those below `loaded` have been in the lanes. */
struct progress {
    bool is_known;
    uint64_t released, loaded, end;
};

struct errand {
    struct progress progress;
    uint64_t release_to;
    struct backlog writing; /* copies of batches that stay in the lanes, then fresh ones */
    uint64_t copies_end;
    bool should_load;

    struct backlog found;
    uint64_t first; /* what lay below this position is gone */
    uint64_t values_pushed_out, values_damaged;
    bool has_failed;
    struct error failure, damage;
};

struct spill {
    struct spill_owner owner;
    struct batch **mirrored[MIRRORED_LANES]; /* the lanes whose batches can be on disk too */
    struct log *log;
    struct spool *spool;
    struct spool_user user;
    uv_timer_t timer;
    struct progress progress;
    uint64_t values_writing; /* that are in no lane meanwhile */
    uint64_t values_dropped;
    uint64_t errand_ms; /* when the last one began, or ended */
    uint64_t retry_ms;  /* the earliest time for another try; 0 until one has failed */
    struct fault fault;
    bool is_flowing, is_hungry, is_busy, is_closing;
    bool is_passed_by; /* this errand is */
    bool has_told_of_full, has_told_of_damage;
    struct errand errand; /* the worker's, while is_busy */
};

/* --- On the worker --------------------------------------------------------------------------- */

static void store(struct errand *errand, struct spool_folder *folder, uint64_t key)
{
    struct progress *progress = &errand->progress;

    if (errand->release_to > progress->released) {
        errand->has_failed =
            !spool_folder_release(folder, key, errand->release_to, &errand->failure);
        if (!errand->has_failed)
            progress->released = errand->release_to;
    }
    errand->has_failed |=
        !spool_folder_append(folder, key, &progress->end, errand->writing.oldest, &errand->failure);
    if (errand->copies_end > progress->loaded)
        progress->loaded = errand->copies_end < progress->end ? errand->copies_end : progress->end;
}

static void run_errand(void *context, struct spool_folder *folder)
{
    struct spill *self = context;
    struct errand *errand = &self->errand;
    struct progress *progress = &errand->progress;
    uint64_t key = self->user.key;

    if (progress->is_known)
        store(errand, folder, key);

    struct spool_span span = spool_folder_span(folder, key);
    if (!progress->is_known)
        *progress = (struct progress){true, span.first, span.first, span.end};
    errand->first = span.first < span.end ? span.first : progress->end;
    if (errand->first > progress->loaded) {
        errand->values_pushed_out = errand->first - progress->loaded;
        progress->loaded = errand->first;
    }

    uint64_t from = progress->loaded;
    if (errand->should_load && from < progress->end &&
        !spool_folder_load(folder, key, &progress->loaded, &errand->found, &errand->damage))
        errand->values_damaged = progress->loaded - from - errand->found.values;
}

/* --- What is due ----------------------------------------------------------------------------- */

static uint64_t now_ms(const struct spill *self)
{
    return uv_now(self->timer.loop);
}

static bool has_unloaded(const struct spill *self)
{
    return self->progress.loaded < self->progress.end;
}

/* When the oldest batch that is only in memory will have waited too long for the receiver. */
static uint64_t late_ms(const struct spill *self)
{
    const struct lanes *lanes = self->owner.lanes;
    const struct batch *oldest[] = {lanes->taken.oldest, lanes->head.oldest, lanes->fresh.oldest};

    for (size_t i = 0; i < COUNT_OF(oldest); i++) {
        /* The time that it waited for the disk does not count. */
        if (oldest[i] && oldest[i]->spool_end == 0)
            return LATE_MS + (oldest[i]->queued_ms > self->errand_ms ? oldest[i]->queued_ms
                                                                     : self->errand_ms);
    }
    return UINT64_MAX;
}

/* Notes that the batches beyond the position are in memory only. */
static void unmark_beyond(struct spill *self, uint64_t position)
{
    for (size_t i = 0; i < MIRRORED_LANES; i++) {
        for (struct batch *batch = *self->mirrored[i]; batch; batch = batch->next) {
            if (batch->spool_end > position)
                batch->spool_end = 0;
        }
    }
}

/* The position below which the files are no longer needed. */
static uint64_t find_delivered(struct spill *self)
{
    const struct lanes *lanes = self->owner.lanes;

    if (self->progress.released == self->progress.end)
        return self->progress.end;
    /* Once the receiver has caught up, memory is good enough for the recent past. */
    if (self->is_flowing && !has_unloaded(self) && !lanes->head.oldest && !lanes->taken.oldest)
        unmark_beyond(self, 0);
    for (size_t i = 0; i < MIRRORED_LANES; i++) {
        for (const struct batch *batch = *self->mirrored[i]; batch; batch = batch->next) {
            if (batch->spool_end > 0)
                return batch->spool_end - batch->values;
        }
    }
    return self->progress.loaded;
}

static void gather_copies(struct spill *self)
{
    struct backlog *writing = &self->errand.writing;

    for (size_t i = 0; i < MIRRORED_LANES; i++) {
        for (struct batch *batch = *self->mirrored[i]; batch; batch = batch->next) {
            if (batch->spool_end > 0)
                continue;
            if (!backlog_push(writing, (struct text){batch->data, batch->size}, batch->values, 0))
                return;
            batch->spool_end = self->errand.copies_end = self->progress.end + writing->values;
        }
    }
}

static void gather(struct spill *self)
{
    struct lanes *lanes = self->owner.lanes;
    struct backlog *writing = &self->errand.writing;

    /* Behind what is not yet loaded, a copy would be read and sent as well. Batches are in that
     * place only if they passed a slow disk by; they stay in memory until the end. */
    if (!has_unloaded(self))
        gather_copies(self);
    while (self->is_closing && lanes->head.oldest && lanes->head.oldest->spool_end == 0)
        backlog_move(&lanes->head, writing);
    self->values_writing = lanes->fresh.values;
    while (lanes->fresh.oldest)
        backlog_move(&lanes->fresh, writing);
}

/* False if there is nothing to do. */
static bool prepare(struct spill *self)
{
    struct errand *errand = &self->errand;
    bool may_write = now_ms(self) >= self->retry_ms;

    errand->progress = self->progress;
    errand->writing = errand->found = (struct backlog){.limit = SIZE_MAX};
    errand->release_to = errand->copies_end = 0;
    errand->values_pushed_out = errand->values_damaged = 0;
    errand->has_failed = false;
    errand->should_load = self->is_hungry && !self->is_closing;
    if (!self->progress.is_known)
        return may_write;
    if (may_write)
        errand->release_to = find_delivered(self);
    if (may_write && (!self->is_flowing || has_unloaded(self)))
        gather(self);
    return errand->writing.oldest || errand->release_to > self->progress.released ||
           (errand->should_load && has_unloaded(self));
}

static void on_late(uv_timer_t *timer)
{
    spill_tend(timer->data);
}

static void on_overdue(uv_timer_t *timer)
{
    struct spill *self = timer->data;

    fault_raise(&self->fault, self->log, self->owner.name,
                "spool: the disk does not answer; queueing in memory meanwhile");
    if (!self->is_closing)
        self->owner.on_ready(self->owner.context);
}

static void on_timer_closed(uv_handle_t *timer)
{
    struct spill *self = timer->data;
    struct backlog *head = &self->owner.lanes->head;
    uint64_t kept = self->progress.end - self->progress.loaded;

    for (; head->oldest && head->oldest->spool_end > 0; backlog_pop(head))
        kept += head->oldest->was_sent ? 0 : head->oldest->values;
    self->owner.on_closed(self->owner.context, kept, self->values_dropped);
    free(self);
}

void spill_tend(struct spill *spill)
{
    if (spill->is_busy)
        return;
    if (now_ms(spill) >= late_ms(spill))
        spill->is_flowing = false;
    if (prepare(spill)) {
        spill->is_busy = true;
        spill->errand_ms = now_ms(spill);
        uv_timer_start(&spill->timer, on_overdue, PATIENCE_MS, 0);
        spool_ask(spill->spool, &spill->user);
    } else if (spill->is_closing) {
        spool_leave(spill->spool, &spill->user);
        uv_close((uv_handle_t *)&spill->timer, on_timer_closed);
    } else if (spill->is_flowing && late_ms(spill) != UINT64_MAX) {
        uv_timer_start(&spill->timer, on_late, late_ms(spill) - now_ms(spill), 0);
    } else {
        uv_timer_stop(&spill->timer);
    }
}

/* --- What came of it ------------------------------------------------------------------------- */

/* Frees what is on disk now, or is only a copy. The rest goes back to where it was. */
static void settle_writing(struct spill *self)
{
    struct errand *errand = &self->errand;
    struct backlog *fresh = &self->owner.lanes->fresh;
    uint64_t position = self->progress.end;

    while (errand->writing.oldest &&
           (position < errand->progress.end || position < errand->copies_end)) {
        position += errand->writing.oldest->values;
        backlog_recycle(&errand->writing, fresh);
    }
    backlog_prepend(&errand->writing, fresh);
    self->values_writing = 0;
    if (errand->copies_end > errand->progress.end)
        unmark_beyond(self, errand->progress.end);
}

static void settle_losses(struct spill *self)
{
    struct errand *errand = &self->errand;
    struct backlog *head = &self->owner.lanes->head;

    /* The oldest give way, even if they have been read ahead. */
    while (head->oldest && head->oldest->spool_end > 0 &&
           head->oldest->spool_end <= errand->first) {
        errand->values_pushed_out += head->oldest->was_sent ? 0 : head->oldest->values;
        backlog_recycle(head, &self->owner.lanes->fresh);
    }
    self->values_dropped += errand->values_pushed_out + errand->values_damaged;
    if (errand->values_pushed_out > 0 && !self->has_told_of_full)
        log_say(self->log, LOG_LEVEL_WARNING, "%s: spool: it is full; dropping the oldest",
                self->owner.name);
    if (errand->values_damaged > 0 && !self->has_told_of_damage)
        log_say(self->log, LOG_LEVEL_WARNING, "%s: spool: %s; values lost: %" PRIu64,
                self->owner.name, errand->damage.message, errand->values_damaged);
    self->has_told_of_full |= errand->values_pushed_out > 0;
    self->has_told_of_damage |= errand->values_damaged > 0;
    if (errand->progress.released == errand->progress.end)
        self->has_told_of_full = self->has_told_of_damage = false;
}

static void on_errand_over(void *context, bool has_worked)
{
    struct spill *self = context;
    struct errand *errand = &self->errand;
    struct error cause;

    if (errand->has_failed) {
        error_format(&cause, "spool: %s; queueing in memory meanwhile", errand->failure.message);
        fault_raise(&self->fault, self->log, self->owner.name, cause.message);
    } else if (has_worked && (errand->writing.oldest || !self->progress.is_known)) {
        /* The output's name alone would say that its receiver is back. */
        error_format(&cause, "%s: spool", self->owner.name);
        fault_clear(&self->fault, self->log, cause.message);
    }
    if (errand->has_failed || !has_worked)
        self->retry_ms = now_ms(self) + RETRY_MS;
    /* What an earlier run left stays on disk until the receiver has shown that it is back. */
    if (!self->progress.is_known && errand->progress.released < errand->progress.end)
        self->is_flowing = false;
    settle_writing(self);
    settle_losses(self);
    self->progress = errand->progress;
    self->is_hungry &= !errand->found.oldest;
    while (errand->found.oldest)
        backlog_move(&errand->found, &self->owner.lanes->head);
    self->errand_ms = now_ms(self);
    self->is_busy = self->is_passed_by = false;
    if (!self->is_closing)
        self->owner.on_ready(self->owner.context);
    if (!uv_is_closing((uv_handle_t *)&self->timer)) /* the owner may just have closed it */
        spill_tend(self);
}

/* --- For the queue --------------------------------------------------------------------------- */

struct spill *spill_open(const struct spill_owner *owner, const struct sink_context *context)
{
    struct lanes *lanes = owner->lanes;
    struct spill *self = malloc(sizeof *self);

    if (!self)
        return NULL;
    *self = (struct spill){*owner,
                           {&lanes->recent.oldest, &lanes->taken.oldest, &lanes->head.oldest},
                           context->log,
                           context->spool,
                           {context->spool_key, run_errand, on_errand_over, self},
                           .is_flowing = true};
    uv_timer_init(context->loop, &self->timer);
    self->timer.data = self;
    uv_unref((uv_handle_t *)&self->timer); /* the spool says how long a stop waits */
    uv_update_time(context->loop);
    spool_join(self->spool, &self->user);
    spill_tend(self);
    return self;
}

void spill_close(struct spill *spill)
{
    spill->is_closing = true;
    spill->is_flowing = false;
    spill->retry_ms = 0;
    spill_tend(spill);
}

void spill_set_flowing(struct spill *spill, bool is_flowing)
{
    spill->is_flowing = is_flowing;
    spill_tend(spill);
}

/* Order is worth a wait, but not the values that would find no room in memory. */
static bool has_waited_enough(const struct spill *self)
{
    const struct backlog *fresh = &self->owner.lanes->fresh;
    bool may_wait = self->owner.needs_order && backlog_has_room(fresh, fresh->limit / 2);

    return now_ms(self) - self->errand_ms >= (may_wait ? ORDER_PATIENCE_MS : PATIENCE_MS);
}

bool spill_lets_pass(struct spill *spill)
{
    bool is_clear = spill->progress.is_known ? !has_unloaded(spill) && spill->values_writing == 0
                                             : spill->retry_ms > 0;

    spill->is_hungry = !is_clear;
    if (is_clear)
        return true;
    spill_tend(spill);
    spill->is_passed_by |= spill->is_busy && has_waited_enough(spill);
    return spill->is_passed_by;
}

uint64_t spill_queued(const struct spill *spill)
{
    return spill->values_writing + spill->progress.end - spill->progress.loaded;
}

uint64_t spill_dropped(const struct spill *spill)
{
    return spill->values_dropped;
}

const struct mishap *spill_last_error(const struct spill *spill)
{
    return mishap_later(NULL, &spill->fault.last);
}
