/* Gets batches to one receiver, whatever becomes of it: resolves its name, tries each address,
 * connects again for ever, and queues meanwhile; over TCP in the spool, if there is one. It logs a
 * fault once, and once when it is over. Loop thread only. */
#pragma once
#include "sinks/delivery/connection.h"
#include "sinks/sink.h"

struct link_options {
    const char *name; /* for messages */
    const char *host;
    uint16_t port;
    const struct transport *transport;
    size_t queue_size;
    uint64_t max_age_ms;   /* a batch that has waited longer is dropped; 0 for no limit */
    size_t batch_size;     /* that batches are filled up to */
    size_t max_queue_size; /* the queue grows to twice the largest round, but not past this */
};

struct link;

/* Copies the options. NULL when out of memory. */
struct link *link_open(const struct link_options *options, const struct sink_context *context);
/* Goes on delivering until the queue is empty, every address has failed or SINK_FLUSH_MS is over.
 * Then it logs what was lost, and frees itself. Accepts NULL. */
void link_close(struct link *link);

/* Copies a batch: whole lines, which over UDP make one datagram. */
void link_add(struct link *link, struct text batch, uint32_t values);
/* Sends what was added. A round of many datagrams goes in bursts, and in an order that is cheap to
 * send. Without that or a spool, a link that works does nothing else, and sets no timer. */
void link_end_round(struct link *link);

struct sink_health link_health(const struct link *link);
