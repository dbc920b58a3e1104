#include "sinks/delivery/connection.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BATCH_BYTES = 1 << 20 };

int connection_open(struct connection **connection, const struct transport *transport,
                    uv_loop_t *loop, const struct sockaddr *address,
                    void (*on_change)(void *context, int error), void *context)
{
    struct connection *self = malloc(sizeof *self);

    if (!self)
        return UV_ENOMEM;
    *self = (struct connection){.transport = transport,
                                .on_change = on_change,
                                .context = context,
                                .unwritten = {.limit = MAX_BATCH_BYTES}};

    int error = transport->init(self, loop);
    if (error) {
        free(self);
        return error;
    }
    self->handle.any.data = self;
    error = transport->connect(self, address);
    if (error)
        connection_close(self);
    else
        *connection = self;
    return error;
}

static void on_closed(uv_handle_t *handle)
{
    struct connection *self = handle->data;

    buffer_release(&self->unwritten);
    free(self);
}

void connection_close(struct connection *connection)
{
    if (connection)
        uv_close(&connection->handle.any, on_closed);
}

int connection_write(struct connection *connection, const uv_buf_t *batches, unsigned count)
{
    assert(connection->is_ready && count > 0 && count <= CONNECTION_MAX_BATCHES);
    return connection->transport->write(connection, batches, count);
}

/* Where nobody listens on a port of this machine, one try in thousands is given that very port as
 * its own. It would talk to itself for ever, and keep the receiver from starting. */
int connection_check(struct connection *connection)
{
    struct sockaddr_storage ends[2] = {0};
    int error = connection->transport->get_ends(connection, (struct sockaddr *)&ends[0],
                                                (struct sockaddr *)&ends[1], sizeof ends[0]);

    return !error && memcmp(&ends[0], &ends[1], sizeof ends[0]) == 0 ? UV_ECONNREFUSED : error;
}

int connection_hold(struct connection *connection, struct text bytes, uv_buf_t *copy)
{
    struct buffer *unwritten = &connection->unwritten;

    connection->is_ready = false;
    buffer_truncate(unwritten, 0);
    buffer_add(unwritten, bytes);
    *copy = uv_buf_init(unwritten->data, (unsigned)unwritten->size);
    return unwritten->failed ? UV_ENOMEM : 0;
}

void connection_report(struct connection *connection, int error)
{
    if (uv_is_closing(&connection->handle.any))
        return;
    connection->is_ready = error == 0;
    connection->on_change(connection->context, error);
}
