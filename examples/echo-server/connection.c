#include "connection.h"

#include "listener.h"

static void start_reading(struct connection *self);

static void release_message(struct connection *self)
{
    pool_give_back(&self->server->buffers, self->message.base);
    self->message.base = NULL;
}

static void on_closed(uv_handle_t *socket)
{
    struct connection *self = socket->data;

    release_message(self);
    pool_give_back(&self->server->sockets, self);
}

void connection_close(uv_tcp_t *socket)
{
    struct connection *self = socket->data;

    if (uv_is_closing((uv_handle_t *)socket))
        return;
    tacho_sub(self->server->stats, CONNECTIONS_ACTIVE, 1);
    uv_close((uv_handle_t *)socket, on_closed);
}

static void on_written(uv_write_t *write, int status)
{
    struct connection *self = write->handle->data;

    io_begin_event(self->io);
    if (status < 0) {
        connection_close(&self->socket);
    } else {
        tacho_add(self->server->stats, BYTES_OUT, self->message.len);
        release_message(self);
        start_reading(self);
    }
    io_end_event(self->io);
}

static void reply(struct task *task)
{
    struct connection *self = (struct connection *)task;

    if (uv_write(&self->write, (uv_stream_t *)&self->socket, &self->message, 1, on_written) < 0)
        connection_close(&self->socket);
}

/* The business logic. A wait stands in for a real server's call to its database. */
static void process(const struct connection *self)
{
    if (self->server->options->work_ms > 0)
        uv_sleep(self->server->options->work_ms);
}

static void process_and_return(struct task *task)
{
    struct connection *self = (struct connection *)task;

    process(self);
    task->run = reply;
    io_post(self->io, task);
}

static void take_message(struct connection *self, unsigned size)
{
    tacho_add(self->server->stats, BYTES_IN, size);
    self->message.len = size;
    uv_read_stop((uv_stream_t *)&self->socket);
    if (self->server->options->logic_threads > 0) {
        self->task.run = process_and_return;
        logic_submit(&self->server->logic, &self->task);
    } else {
        process(self);
        reply(&self->task);
    }
}

static void on_readable(uv_handle_t *socket, size_t suggested_size, uv_buf_t *buffer)
{
    struct connection *self = socket->data;

    (void)suggested_size;
    self->message.base = pool_take(&self->server->buffers);
    *buffer = uv_buf_init(self->message.base, self->message.base ? BUFFER_SIZE : 0);
}

static void on_read(uv_stream_t *socket, ssize_t size, const uv_buf_t *buffer)
{
    struct connection *self = socket->data;

    (void)buffer;
    io_begin_event(self->io);
    if (size > 0)
        take_message(self, (unsigned)size);
    else if (size == 0)
        release_message(self);
    else
        connection_close(&self->socket);
    io_end_event(self->io);
}

static void start_reading(struct connection *self)
{
    if (uv_read_start((uv_stream_t *)&self->socket, on_readable, on_read) < 0)
        connection_close(&self->socket);
}

static void greet(struct task *task)
{
    struct connection *self = (struct connection *)task;

    uv_tcp_init(&self->io->loop, &self->socket);
    self->socket.data = self;
    tacho_add(self->server->stats, CONNECTIONS_ACTIVE, 1);
    if (uv_tcp_open(&self->socket, self->accepted) < 0) {
        listener_close_socket(self->accepted);
        connection_close(&self->socket);
        return;
    }
    uv_tcp_nodelay(&self->socket, true);
    start_reading(self);
}

void connection_open(struct server *server, struct io_thread *io, uv_os_sock_t socket)
{
    struct connection *self = pool_take(&server->sockets);

    if (!self) {
        listener_close_socket(socket);
        return;
    }
    *self = (struct connection){{greet}, server, io, socket};
    io_post(io, &self->task);
}
