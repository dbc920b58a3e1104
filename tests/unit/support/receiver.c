#include "support/receiver.h"

#include "sinks/delivery/resolver.h"
#include "support/unit.h"

#include <string.h>

enum { MAX_BYTES = 256 << 20 };

static void on_allocate(uv_handle_t *handle, size_t suggested_size, uv_buf_t *room)
{
    struct receiver *self = handle->data;

    (void)suggested_size;
    *room = uv_buf_init(self->room, sizeof self->room);
}

static void on_datagram(uv_udp_t *handle, ssize_t size, const uv_buf_t *room,
                        const struct sockaddr *sender, unsigned flags)
{
    struct receiver *self = handle->data;

    (void)sender;
    (void)flags;
    if (size > 0)
        buffer_add_format(&self->received, "%.*s" RECEIVER_END, (int)size, room->base);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *room)
{
    struct receiver *self = stream->data;

    if (size < 0)
        buffer_add_string(&self->received, RECEIVER_END);
    else
        buffer_add(&self->received, (struct text){room->base, (size_t)size});
}

void receiver_resume(struct receiver *receiver)
{
    receiver->is_stalled = false;
    uv_read_start((uv_stream_t *)&receiver->peer, on_allocate, on_read);
}

static void on_connection(uv_stream_t *listener, int error)
{
    struct receiver *self = listener->data;

    assert_int_equal(error, 0);
    assert_false(self->has_peer);
    uv_tcp_init(listener->loop, &self->peer);
    self->peer.data = self;
    self->has_peer = true;
    assert_int_equal(uv_accept(listener, (uv_stream_t *)&self->peer), 0);
    if (!self->is_stalled)
        receiver_resume(self);
}

static bool listen_at(struct receiver *self, uv_loop_t *loop, struct sockaddr *address)
{
    union uv_any_handle *listener = &self->listener;
    int size = sizeof(union address);

    if (self->is_stream)
        return uv_tcp_init(loop, &listener->tcp) == 0 &&
               uv_tcp_bind(&listener->tcp, address, 0) == 0 &&
               uv_listen(&listener->stream, 1, on_connection) == 0 &&
               uv_tcp_getsockname(&listener->tcp, address, &size) == 0;
    return uv_udp_init(loop, &listener->udp) == 0 && uv_udp_bind(&listener->udp, address, 0) == 0 &&
           uv_udp_recv_start(&listener->udp, on_allocate, on_datagram) == 0 &&
           uv_udp_getsockname(&listener->udp, address, &size) == 0;
}

bool receiver_start(struct receiver *receiver, uv_loop_t *loop)
{
    struct addresses addresses;
    union address *address = &addresses.items[0];

    assert_true(
        addresses_parse(&addresses, receiver->host ? receiver->host : "127.0.0.1", receiver->port));
    receiver->received = (struct buffer){.limit = MAX_BYTES};

    bool is_listening = listen_at(receiver, loop, &address->any);
    receiver->listener.handle.data = receiver;
    receiver->port = ntohs(address->v4.sin_port); /* IPv6 has it in the same place */
    return is_listening;
}

void receiver_stop(struct receiver *receiver)
{
    if (receiver->has_peer)
        uv_close((uv_handle_t *)&receiver->peer, NULL);
    receiver->has_peer = false;
    uv_close(&receiver->listener.handle, NULL);
    uv_run(receiver->listener.handle.loop, UV_RUN_NOWAIT);
    buffer_release(&receiver->received);
}

bool receiver_has(struct receiver *receiver, const char *part)
{
    return strstr(buffer_string(&receiver->received), part) != NULL;
}
