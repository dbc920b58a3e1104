#include "sources/dotnet/exchange.h"

#include "formats/dotnet_ipc.h"

#include <inttypes.h>
#include <stdlib.h>

#define SILENCE "it does not answer; it may be suspended"

enum { RETRY_MS = 5 };

struct exchange {
    struct exchange_setup setup;
    uv_pipe_t pipe;
    uv_write_t write;
    struct buffer request;
    struct buffer reply;
    bool is_connected;
    bool has_ended;
};

/* Windows' and Linux's libuv both hand a buffer back before they ask for the next. */
static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    const struct exchange *self = handle->data;

    (void)suggested;
    *buffer = uv_buf_init(self->setup.line->drainer->space, DRAINER_SPACE_SIZE);
}

struct exchange *exchange_new(const struct exchange_setup *setup, struct buffer *request)
{
    struct exchange *self = calloc(1, sizeof *self);

    if (!self) {
        buffer_release(request);
        return NULL;
    }
    *self = (struct exchange){*setup, .request = *request, .reply = {.limit = DOTNET_IPC_MAX_SIZE}};
    *request = (struct buffer){.limit = request->limit};
    uv_pipe_init(&setup->line->drainer->loop, &self->pipe, false);
    self->pipe.data = self;
    return self;
}

static void on_closed(uv_handle_t *handle)
{
    struct exchange *self = handle->data;

    buffer_release(&self->request);
    buffer_release(&self->reply);
    free(self);
}

static void free_the_line(const struct exchange *self)
{
    if (self->setup.line->asking == self)
        self->setup.line->asking = NULL;
}

void exchange_close(struct exchange *exchange)
{
    if (!exchange)
        return;
    free_the_line(exchange);
    uv_close((uv_handle_t *)&exchange->pipe, on_closed);
}

/* How long the reply is, as far as is known. 0 if it is none. */
static size_t reply_size(const struct exchange *self)
{
    return self->reply.size < DOTNET_IPC_HEADER_SIZE
               ? DOTNET_IPC_HEADER_SIZE
               : dotnet_ipc_reply_size(bytes_from_text(buffer_text(&self->reply)));
}

static void take_bytes(struct exchange *self, struct bytes bytes)
{
    while (bytes.size > 0 && self->reply.size < reply_size(self)) {
        struct bytes part = bytes_head(bytes, reply_size(self) - self->reply.size);

        buffer_add(&self->reply, bytes_as_text(part));
        bytes = bytes_skip(bytes, part.size);
    }
    if (bytes.size > 0 && self->reply.size == reply_size(self) && self->setup.on_stream)
        self->setup.on_stream(self->setup.context, bytes);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    struct exchange *self = stream->data;
    struct drainer *drainer = self->setup.line->drainer;

    uv_mutex_lock(&drainer->lock);
    if (size > 0)
        take_bytes(self, (struct bytes){(const uint8_t *)buffer->base, (size_t)size});
    if (size < 0) {
        uv_read_stop(stream);
        self->has_ended = true;
    }
    drainer_wake(drainer);
    uv_mutex_unlock(&drainer->lock);
}

/* A write that fails ends the connection, which the reading side sees. */
static bool send_request(struct exchange *self, struct error *err)
{
    uv_stream_t *stream = (uv_stream_t *)&self->pipe;
    uv_buf_t request = uv_buf_init(self->request.data, (unsigned)self->request.size);
    int status = uv_read_start(stream, on_allocate, on_read);

    self->is_connected = true;
    self->setup.line->asking = self;
    if (status == 0)
        status = uv_write(&self->write, stream, &request, 1, NULL);
    return status == 0 || error_set(err, "cannot write to it: %s", uv_strerror(status));
}

static bool try_to_connect(struct exchange *self, struct drainer_turn *turn, struct error *err)
{
    if (self->request.failed)
        return error_set(err, "the request is longer than the limit of %d bytes",
                         DOTNET_IPC_MAX_SIZE);

    const struct exchange_line *line = self->setup.line;
    enum dotnet_connection result = DOTNET_BUSY;

    if (dotnet_ports_have_queues || !line->asking)
        result = dotnet_process_connect(line->process, &self->pipe, err);
    else
        error_format(err, SILENCE);
    if (result == DOTNET_CONNECTED)
        return send_request(self, err);
    drainer_is_due(turn, turn->now_ms + RETRY_MS);
    return result == DOTNET_BUSY && turn->now_ms < self->setup.deadline_ms;
}

static enum exchange_state read_reply(const struct exchange *self, struct cursor *body,
                                      struct error *err)
{
    uint32_t code = dotnet_ipc_read_reply(bytes_from_text(buffer_text(&self->reply)), body);

    if (code == 0)
        return EXCHANGE_GRANTED;
    error_format(err, "the runtime refuses, with error 0x%08" PRIX32, code);
    return code == DOTNET_IPC_UNKNOWN_COMMAND ? EXCHANGE_UNKNOWN : EXCHANGE_FAILED;
}

enum exchange_state exchange_step(struct exchange *exchange, struct drainer_turn *turn,
                                  struct cursor *body, struct error *err)
{
    if (!exchange) {
        error_no_memory(err);
        return EXCHANGE_FAILED;
    }
    if (!exchange->is_connected && !try_to_connect(exchange, turn, err))
        return EXCHANGE_FAILED;

    size_t size = reply_size(exchange);
    if (exchange->reply.size == size) {
        free_the_line(exchange);
        return read_reply(exchange, body, err);
    }
    if (size == 0 || exchange->has_ended) {
        error_format(err, size == 0 ? "what answers is not a .NET runtime"
                                    : "it hung up without an answer");
        return EXCHANGE_FAILED;
    }
    if (!drainer_is_due(turn, exchange->setup.deadline_ms))
        return EXCHANGE_WAITING;
    error_format(err, SILENCE);
    return EXCHANGE_LATE;
}

bool exchange_has_ended(const struct exchange *exchange)
{
    return exchange->has_ended;
}
