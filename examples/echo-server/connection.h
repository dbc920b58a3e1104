/* One client. It has one message under way at a time: read, process, write, and read again. So
 * replies keep their order, and a client that does not read holds up only itself. */
#pragma once
#include "server.h"

enum { BUFFER_SIZE = 16 * 1024 };

struct connection {
    struct task task; /* first, so that a task's address is its connection's */
    struct server *server;
    struct io_thread *io;
    uv_os_sock_t accepted;
    uv_tcp_t socket;
    uv_write_t write;
    uv_buf_t message; /* its base is NULL between messages: an idle client costs no buffer */
};

/* Hands the socket to the I/O thread, or closes it when out of memory. */
void connection_open(struct server *server, struct io_thread *io, uv_os_sock_t socket);
/* On its I/O thread. */
void connection_close(uv_tcp_t *socket);
