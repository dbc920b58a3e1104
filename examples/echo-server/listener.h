/* Accepts clients on the main thread.
 *
 * It uses the system's own sockets: on Windows, one that libuv has accepted is tied to that loop,
 * and cannot be handed to an I/O thread. */
#pragma once
#include "server.h"

struct listener {
    struct server *server;
    uv_os_sock_t socket;
    unsigned port; /* the one that the system chose, if the options gave 0 */
    uv_poll_t poll;
    uv_timer_t pause;
};

/* Listens where the options say, and accepts while the loop runs. Returns libuv's code. */
int listener_open(struct listener *listener, uv_loop_t *loop, const struct options *options,
                  struct server *server);

void listener_close_socket(uv_os_sock_t socket);
