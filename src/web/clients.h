/* The server's connections, each from its requests to its answers. For server.c alone, and on its
 * thread. */
#pragma once
#include "web/server.h"

/* Fill in the first part, and leave the rest 0. */
struct clients {
    server_handler *handler;
    void *context;
    void (*on_gone)(struct clients *all); /* after the count has fallen */
    uv_async_t news;                      /* for clients_follow_dialogs; its data is this */

    size_t count;
    atomic_uint_fast64_t bytes_sent;
    atomic_uint_fast64_t errors;
    _Atomic(const char *) cutoff; /* for server_take_cutoff */

    /* Private. */
    struct client *oldest; /* all but those that are closing */
    struct client *newest;
    size_t body_count;
    size_t body_bytes;
    char input[4096]; /* each read is used up at once, so all clients share it */
};

/* There must be fewer than SERVER_MAX_CLIENTS. False when out of memory. */
bool clients_accept(struct clients *all, uv_tcp_t *listener);
void clients_follow_dialogs(uv_async_t *news);

/* Every few seconds: cuts off those that make no progress, and keeps quiet streams alive. */
void clients_sweep(struct clients *all);
/* The one that has gone longest without progress, if there is any. */
void clients_cut_off_oldest(struct clients *all);
void clients_close(struct clients *all);
