#include "os/stream.h"
#include "sinks/delivery/connection.h"

enum {
    /* Linux doubles it. Left alone it grows to megabytes, all of which a break would lose. */
    SEND_BUFFER_BYTES = 128 << 10,
    KEEP_ALIVE_S = 30,
    MAX_SILENCE_S = 60,
};

static int init(struct connection *self, uv_loop_t *loop)
{
    return uv_tcp_init(loop, &self->handle.tcp);
}

/* Receivers have nothing to say. Reading only shows a close before a round is written into it. */
static void on_allocate(uv_handle_t *handle, size_t suggested_size, uv_buf_t *room)
{
    struct connection *self = handle->data;

    (void)suggested_size;
    *room = uv_buf_init(self->discarded, sizeof self->discarded);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *room)
{
    (void)room;
    if (size < 0)
        connection_report(stream->data, (int)size);
}

static void set_limits(uv_tcp_t *tcp)
{
    int size = SEND_BUFFER_BYTES;

    uv_send_buffer_size((uv_handle_t *)tcp, &size);
    uv_tcp_keepalive(tcp, 1, KEEP_ALIVE_S);
    stream_limit_silence(tcp, MAX_SILENCE_S);
}

static void on_connected(uv_connect_t *request, int error)
{
    uv_stream_t *stream = request->handle;

    if (!error)
        error = connection_check(stream->data);
    if (!error) {
        set_limits((uv_tcp_t *)stream);
        error = uv_read_start(stream, on_allocate, on_read);
    }
    connection_report(stream->data, error);
}

static int connect_to(struct connection *self, const struct sockaddr *address)
{
    /* A round is written whole, so there is nothing to wait for. */
    uv_tcp_nodelay(&self->handle.tcp, 1);
    return uv_tcp_connect(&self->request.connect, &self->handle.tcp, address, on_connected);
}

static int get_ends(struct connection *self, struct sockaddr *own, struct sockaddr *peer, int size)
{
    int error = uv_tcp_getsockname(&self->handle.tcp, own, &size);

    return error ? error : uv_tcp_getpeername(&self->handle.tcp, peer, &size);
}

static void on_written(uv_write_t *request, int error)
{
    connection_report(request->handle->data, error);
}

static int write_batches(struct connection *self, const uv_buf_t *batches, unsigned count)
{
    int result = uv_try_write(&self->handle.stream, batches, count);

    if (result < 0 && result != UV_EAGAIN)
        return result;

    size_t written = result < 0 ? 0 : (size_t)result;
    unsigned whole = 0;
    while (whole < count && written >= batches[whole].len)
        written -= batches[whole++].len;
    if (whole == count)
        return (int)count;

    struct text batch = {batches[whole].base, batches[whole].len};
    uv_buf_t rest;
    int error = connection_hold(self, text_skip(batch, written), &rest);
    if (!error)
        error = uv_write(&self->request.write, &self->handle.stream, &rest, 1, on_written);
    return error ? error : (int)whole + 1;
}

static size_t unconfirmed(struct connection *self)
{
    return stream_unconfirmed(&self->handle.tcp);
}

const struct transport tcp_transport = {init, connect_to, get_ends, write_batches, unconfirmed};
