/* The parts of the server, put together.
 *
 *     listener ──► I/O threads ──► queue ──► business logic threads
 *                       ▲                              │
 *                       └──────────── reply ───────────┘ */
#pragma once
#include "io.h"
#include "logic.h"
#include "options.h"
#include "pool.h"

struct server {
    const struct options *options;
    struct tacho *stats; /* NULL when counters are off */
    struct pool buffers;
    struct pool sockets;
    struct logic logic; /* open only if the options give it threads */
    struct io_thread io[MAX_THREADS];
    size_t next_io;
};

/* Returns libuv's code. After a failure threads may be running, and the process must end. */
int server_start(struct server *server, const struct options *options, struct tacho *stats);
/* Drops the connections, and frees everything. */
void server_stop(struct server *server);

/* Takes over an accepted socket. For one thread at a time. */
void server_adopt(struct server *server, uv_os_sock_t socket);
