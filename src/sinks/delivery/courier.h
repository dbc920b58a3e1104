/* Gets batches to one receiver over HTTP: in order, one post at a time, on a worker, and by the
 * protocol's rules for trying again. It logs a fault once, and once when it is over. Loop thread
 * only. */
#pragma once
#include "sinks/delivery/endpoint.h"
#include "sinks/delivery/verdict.h"
#include "sinks/sink.h"

enum { COURIER_MAX_NAME = 512 };

struct courier_options {
    const char *name; /* for messages */
    const struct endpoint *endpoint;
    const struct posting_rules *rules; /* borrowed */
    size_t queue_size;
};

struct courier;

/* Copies the options. NULL when out of memory. */
struct courier *courier_open(const struct courier_options *options,
                             const struct sink_context *context);
/* Goes on delivering until the queue is empty, a post fails or SINK_FLUSH_MS is over. Then it logs
 * what was lost, and frees itself. Accepts NULL. */
void courier_close(struct courier *courier);
/* One more secret to keep out of the log. Only before the loop runs again after courier_open. */
void courier_hide(struct courier *courier, struct text secret);

/* Copies the batch. */
void courier_add(struct courier *courier, struct bytes batch, uint32_t values);
/* Posts what was added. */
void courier_end_round(struct courier *courier);

/* A value counts as sent once the receiver has said that it took it. */
struct sink_health courier_health(const struct courier *courier);
