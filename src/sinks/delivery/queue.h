/* The encoded batches that one receiver has yet to take, in order. They wait in memory and, if the
 * output has a spool, on disk whenever the receiver is away or behind. When there is no more room,
 * the oldest give way. Loop thread only, and no call blocks.
 *
 * The sender takes the oldest few and then settles all of them with one of queue_acknowledge,
 * queue_discard and queue_put_back. */
#pragma once
#include "sinks/delivery/backlog.h"
#include "sinks/sink.h"

enum { QUEUE_MAX_BATCH_BYTES = 8 << 20 }; /* a larger one is dropped */

struct queue_options {
    const char *name; /* for messages */
    size_t memory_bytes;
    uint64_t max_age_ms; /* a batch that has waited longer in memory is dropped; 0 for no limit */
    size_t recent_bytes; /* how much of what was acknowledged is kept for queue_rewind */
    bool is_spooled;     /* if the context has a spool */
    bool needs_order;    /* new batches wait far longer for a spool whose disk has stalled */
    /* Called from the loop, never from a call below, when queue_take may have more to give for
     * another reason than a push. */
    void (*on_ready)(void *context);
    void *context;
};

struct queue;

/* Copies the options. NULL when out of memory. */
struct queue *queue_open(const struct queue_options *options, const struct sink_context *context);
/* What is left, taken or not, goes to the spool or is lost; it logs how many values were not
 * delivered. No call comes after this. Run the loop afterwards. Accepts NULL. */
void queue_close(struct queue *queue);

/* Copies the batch. One without values counts as one value. */
void queue_push(struct queue *queue, struct text batch, uint32_t values);
/* Call it after a round's pushes, once the sender has had its turn. */
void queue_end_round(struct queue *queue);
/* Raises memory_bytes to this, if it is less. */
void queue_widen(struct queue *queue, size_t memory_bytes);
/* For a sender whose large rounds wait whole: keeps the memory for one like this from now on, so
 * that it costs no allocation. Call it before queue_end_round. */
void queue_reserve_round(struct queue *queue);
/* Lets those of this round's batches that have one size follow each other. Likewise. */
void queue_group_round(struct queue *queue);
/* How many batches this round has pushed, and how many of any round wait in memory. */
size_t queue_round_count(const struct queue *queue);
size_t queue_waiting_count(const struct queue *queue);
/* Whether a batch of this size would push out none. */
bool queue_has_room(const struct queue *queue, size_t size);

/* The oldest batches, linked by `next` up to a NULL: at least one, and more while both limits hold.
 * NULL if there is none at hand. They stay valid, and are never dropped, until they are settled. */
const struct batch *queue_take(struct queue *queue, size_t max_count, size_t max_bytes);
/* The receiver has them. They count as sent, unless they did before. */
void queue_acknowledge(struct queue *queue);
/* As queue_acknowledge, but this many of their values were refused, and count as dropped. */
void queue_acknowledge_but(struct queue *queue, uint64_t values_refused);
/* The receiver will never take them. They count as dropped. */
void queue_discard(struct queue *queue);
/* The try failed, and they are the oldest again. Does nothing if none is taken. */
void queue_put_back(struct queue *queue);
/* Acknowledges only the first `count`. The others are still taken. */
void queue_acknowledge_first(struct queue *queue, size_t count);
/* Puts back what is taken, and before it the recent past, which may not have arrived after all. */
void queue_rewind(struct queue *queue);

/* Say false after a failed try, and true after a good one. While it is false, all goes to the
 * spool at once. A request that hangs needs no word: the queue sees what waits too long. */
void queue_set_flowing(struct queue *queue, bool is_flowing);

/* Without errors, which are the sender's to count. values_queued includes the spool's share, and
 * what is taken. */
struct sink_health queue_health(const struct queue *queue);
/* How many of the dropped values found no room in memory, or grew too old there. That is for the
 * sender to log; the spool logs its own losses. */
uint64_t queue_overflow(const struct queue *queue);
/* The limits past which that happens, as words for a message. */
struct error queue_limits(const struct queue *queue);
/* Whether nothing is left to send. A sender that is closing can stop then. */
bool queue_is_flushed(const struct queue *queue);
