/* An HTTP/1.1 server on a thread and a loop of its own, so that no client can delay a round.
 *
 * No client can hold up another either: none has a thread, and when connections or memory reach
 * their limit, the client that has gone longest without progress gives way. */
#pragma once
#include "base/error.h"
#include "web/dialog.h"

#include <uv.h>

enum {
    SERVER_MAX_CLIENTS = 256, /* a quarter of the usual limit on descriptors */
    /* Of the bodies that clients are still being sent. It takes both to be past the limit. */
    SERVER_MAX_BODIES = 4,
    SERVER_MAX_BODY_BYTES = 16 << 20,
};

struct server_counts {
    uint64_t bytes_sent;
    uint64_t errors; /* clients that were refused or cut off, and failures to listen */
    int failure;     /* why it does not listen just now, as libuv's code; or 0 */
};

/* On the server's thread. A HEAD request gets only the head of what it returns. */
typedef struct response server_handler(void *context, const struct request *request);

struct server;

/* Listens at once, or fails with the reason. */
struct server *server_open(const struct sockaddr *address, server_handler *handler, void *context,
                           struct error *err);
/* Cuts off all clients, and waits only for a call of the handler that is under way. Accepts NULL.
 */
void server_close(struct server *server);

/* All for any thread. The port is the system's choice if 0 was asked for. */
int server_port(const struct server *server);
struct server_counts server_counts(struct server *server);
/* The limit for which a client was last cut off, in words; NULL if none was since the last call. */
const char *server_take_cutoff(struct server *server);
