/* One socket to one address, over TCP or UDP. It never blocks. Loop thread only.
 *
 * Errors are libuv's negative codes. After one, the connection is only good for closing. */
#pragma once
#include "base/buffer.h"
#include "os/datagram.h"

#include <uv.h>

enum { CONNECTION_MAX_BATCHES = DATAGRAM_MAX_COUNT }; /* in one write */

struct connection {
    bool is_ready; /* connected, and not busy with a batch */

    /* The rest is for transports. */
    const struct transport *transport;
    void (*on_change)(void *context, int error);
    void *context;
    union {
        uv_handle_t any;
        uv_stream_t stream;
        uv_tcp_t tcp;
        uv_udp_t udp;
    } handle;
    union {
        uv_connect_t connect;
        uv_write_t write;
        uv_udp_send_t send;
    } request;
    struct buffer unwritten;
    bool has_written;                /* UDP */
    struct datagram_offload offload; /* UDP */
    char discarded[256];             /* TCP */
};

struct transport {
    int (*init)(struct connection *connection, uv_loop_t *loop);
    int (*connect)(struct connection *connection, const struct sockaddr *address);
    int (*get_ends)(struct connection *connection, struct sockaddr *own, struct sockaddr *peer,
                    int size);
    int (*write)(struct connection *connection, const uv_buf_t *batches, unsigned count);
    /* How many written bytes the peer's system has yet to confirm. NULL where it never does. */
    size_t (*unconfirmed)(struct connection *connection);
};

extern const struct transport tcp_transport, udp_transport;

/* on_change is called from the loop: with 0 each time the connection becomes ready, or with the
 * error that ended it. A connection that is ready at once gets no call for that. */
int connection_open(struct connection **connection, const struct transport *transport,
                    uv_loop_t *loop, const struct sockaddr *address,
                    void (*on_change)(void *context, int error), void *context);
/* No call comes after this. Accepts NULL. */
void connection_close(struct connection *connection);

/* For a connection that is ready. Returns how many batches it took, at least one, or an error. If
 * it is not ready afterwards, it is still writing the last of them, from a copy. */
int connection_write(struct connection *connection, const uv_buf_t *batches, unsigned count);

/* --- For transports ------------------------------------------------------------------------- */

/* For a connection that has just been made: 0, or the error that ends it. */
int connection_check(struct connection *connection);
/* Makes the connection busy with a copy of the bytes, which *copy then describes. */
int connection_hold(struct connection *connection, struct text bytes, uv_buf_t *copy);
/* Reports the end of a request, or an error. */
void connection_report(struct connection *connection, int error);
