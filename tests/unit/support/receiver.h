/* A TCP or UDP receiver on loopback and on the test's own loop, which keeps what it is sent. */
#pragma once
#include "base/buffer.h"

#include <uv.h>

#define RECEIVER_END "<end>" /* follows each datagram, and each connection that its peer ends */

struct receiver {
    bool is_stream;
    bool is_stalled;  /* it takes connections and reads nothing; see receiver_resume */
    const char *host; /* NULL for 127.0.0.1 */
    uint16_t port;    /* 0 until it is first started */
    struct buffer received;

    /* Private. */
    union uv_any_handle listener;
    uv_tcp_t peer;
    bool has_peer;
    char room[1 << 16];
};

/* False if it cannot listen there. Starting it again forgets what it has received. */
bool receiver_start(struct receiver *receiver, uv_loop_t *loop);
void receiver_resume(struct receiver *receiver);
/* Closes its connection and its port, and frees what it has received. */
void receiver_stop(struct receiver *receiver);

bool receiver_has(struct receiver *receiver, const char *part);
