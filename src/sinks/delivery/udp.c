#include "sinks/delivery/connection.h"

static int init(struct connection *self, uv_loop_t *loop)
{
    return uv_udp_init(loop, &self->handle.udp);
}

/* A connected socket spares each send its route lookup, and hears of refusals. */
static int connect_to(struct connection *self, const struct sockaddr *address)
{
    int error = uv_udp_connect(&self->handle.udp, address);

    if (!error)
        error = connection_check(self);
    self->offload = datagram_offload_of(&self->handle.udp);
    self->is_ready = error == 0;
    return error;
}

static int get_ends(struct connection *self, struct sockaddr *own, struct sockaddr *peer, int size)
{
    int error = uv_udp_getsockname(&self->handle.udp, own, &size);

    return error ? error : uv_udp_getpeername(&self->handle.udp, peer, &size);
}

static void on_sent(uv_udp_send_t *request, int error)
{
    connection_report(request->handle->data, error);
}

static int send_when_writable(struct connection *self, uv_buf_t batch)
{
    uv_buf_t copy;
    int error = connection_hold(self, (struct text){batch.base, batch.len}, &copy);

    if (!error)
        error = uv_udp_send(&self->request.send, &self->handle.udp, &copy, 1, NULL, on_sent);
    return error ? error : 1;
}

/* The first datagram goes alone. If it is for this machine and nobody listens, that is known at
 * once, and it can be kept for another address or a later try. */
static int write_batches(struct connection *self, const uv_buf_t *batches, unsigned count)
{
    bool is_first = !self->has_written;
    int sent = datagram_send(&self->handle.udp, &self->offload, batches, is_first ? 1 : count);

    self->has_written = true;
    if (sent == UV_EAGAIN)
        return send_when_writable(self, batches[0]);
    return sent > 0 && is_first && datagram_was_refused(&self->handle.udp) ? UV_ECONNREFUSED : sent;
}

const struct transport udp_transport = {init, connect_to, get_ends, write_batches};
