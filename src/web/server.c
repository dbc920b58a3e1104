#include "web/server.h"

#include "web/address.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    BACKLOG = 1024,
    STACK_BYTES = 256 << 10,
    MAX_HEAD_BYTES = 1024,
    PIECE_BYTES = 64 << 10, /* a client shows progress by taking this much */
    MAX_DRAINED_BYTES = 1 << 20,
    SWEEP_MS = 5000,
    HEARTBEAT_MS = 15000, /* so that a proxy keeps a quiet stream open */
};

enum phase {
    PHASE_NEW,
    PHASE_WAITING /* for a dialog */,
    PHASE_SENDING,
    PHASE_IDLE,
    PHASE_DRAINING,
    PHASE_CLOSING
};

/* How long each may last without progress. The bytes of a request are none until it is whole. */
static const uint64_t patience_ms[] = {
    [PHASE_NEW] = 10000,   [PHASE_WAITING] = 120000, [PHASE_SENDING] = 30000,
    [PHASE_IDLE] = 300000, [PHASE_DRAINING] = 2000,
};

struct client {
    uv_tcp_t tcp;
    uv_write_t write;
    uv_shutdown_t shutdown;
    struct server *server;
    struct client *older; /* by the time of their last progress */
    struct client *newer;
    enum phase phase;
    uint64_t progress_ms;
    struct request request;
    struct buffer head;
    struct body *body;
    struct dialog *dialog;
    struct json_answer events; /* of a stream: those that are being sent */
    struct text unsent;
    size_t writing_bytes;
    size_t drained_bytes;
    bool is_last_response;
    bool is_stream;
};

struct server {
    server_handler *handler;
    void *context;
    uv_loop_t loop;
    uv_thread_t thread;
    uv_tcp_t listener;
    uv_async_t stop;
    uv_async_t news; /* in some dialog */
    int port;
    uv_timer_t sweep;
    struct client *oldest; /* all but those that are closing */
    struct client *newest;
    size_t client_count;  /* with those */
    size_t waiting_count; /* connections that are not accepted yet */
    size_t body_count;
    size_t body_bytes;
    atomic_uint_fast64_t bytes_sent;
    atomic_uint_fast64_t errors;
    char input[4096]; /* each read is used up at once, so all clients share it */
};

static void accept_waiting(struct server *server);
static void start_reading(struct client *client, enum phase phase);
static void follow_dialog(struct client *client);

static uv_stream_t *stream_of(struct client *client)
{
    return (uv_stream_t *)&client->tcp;
}

static void unlink_client(struct client *client)
{
    struct server *server = client->server;

    *(client->older ? &client->older->newer : &server->oldest) = client->newer;
    *(client->newer ? &client->newer->older : &server->newest) = client->older;
}

static void link_client(struct client *client)
{
    struct server *server = client->server;

    client->older = server->newest;
    client->newer = NULL;
    *(server->newest ? &server->newest->newer : &server->oldest) = client;
    server->newest = client;
}

static void note_progress(struct client *client, enum phase phase)
{
    client->phase = phase;
    client->progress_ms = uv_now(&client->server->loop);
    unlink_client(client);
    link_client(client);
}

static void stop_counting_body(struct client *client)
{
    if (client->body && --client->body->senders == 0) {
        client->server->body_count--;
        client->server->body_bytes -= client->body->bytes.size;
    }
}

static void on_closed(uv_handle_t *handle)
{
    struct client *client = handle->data;
    struct server *server = client->server;

    body_release(client->body);
    request_release(&client->request);
    buffer_release(&client->head);
    buffer_release(&client->events.bytes);
    free(client);
    if (--server->client_count == 0)
        uv_timer_stop(&server->sweep);
    accept_waiting(server);
}

static void close_client(struct client *client)
{
    /* A reset also frees what the system still holds for a client that does not read. */
    if (client->phase != PHASE_SENDING || uv_tcp_close_reset(&client->tcp, on_closed) != 0)
        uv_close((uv_handle_t *)&client->tcp, on_closed);
    client->phase = PHASE_CLOSING;
    unlink_client(client);
    stop_counting_body(client);
    dialog_abandon(client->dialog);
    client->dialog = NULL;
}

static void cut_off(struct client *client)
{
    client->server->errors += client->phase == PHASE_NEW || client->phase == PHASE_SENDING;
    close_client(client);
}

/* --- Responses ------------------------------------------------------------------------------ */

static void on_written(uv_write_t *write, int status);

static void write_piece(struct client *client)
{
    struct text piece = text_head(client->unsent, PIECE_BYTES);
    const uv_buf_t parts[] = {uv_buf_init(client->head.data, (unsigned)client->head.size),
                              uv_buf_init((char *)piece.data, (unsigned)piece.size)};
    unsigned first = client->head.size > 0 ? 0 : 1;

    note_progress(client, PHASE_SENDING);
    client->unsent = text_skip(client->unsent, piece.size);
    client->writing_bytes = client->head.size + piece.size;
    if (client->head.failed || uv_write(&client->write, stream_of(client), parts + first,
                                        (piece.size > 0 ? 2 : 1) - first, on_written) != 0)
        cut_off(client);
}

/* To close with bytes unread would send a reset, which can overtake the response. */
static void drain(struct client *client)
{
    if (uv_shutdown(&client->shutdown, stream_of(client), NULL) == 0)
        start_reading(client, PHASE_DRAINING);
    else
        close_client(client);
}

static void on_written(uv_write_t *write, int status)
{
    struct client *client = write->handle->data;

    if (client->phase == PHASE_CLOSING)
        return;
    if (status != 0) {
        cut_off(client);
        return;
    }
    client->server->bytes_sent += client->writing_bytes;
    buffer_truncate(&client->head, 0);
    if (client->unsent.size > 0) {
        write_piece(client);
        return;
    }
    if (client->is_stream) {
        note_progress(client, PHASE_WAITING);
        follow_dialog(client);
        return;
    }
    stop_counting_body(client);
    body_release(client->body);
    client->body = NULL;
    if (client->is_last_response)
        drain(client);
    else
        start_reading(client, PHASE_IDLE);
}

/* Clients that do not read would keep the body of one round after another. */
static void hold_body(struct client *client, struct body *body)
{
    struct server *server = client->server;
    struct client *other = server->oldest;

    client->body = body_hold(body);
    if (body->senders++ == 0) {
        server->body_count++;
        server->body_bytes += body->bytes.size;
    }
    while (other && server->body_count > SERVER_MAX_BODIES &&
           server->body_bytes > SERVER_MAX_BODY_BYTES) {
        struct client *next = other->newer;

        if (other->body && other->body != body)
            cut_off(other);
        other = next;
    }
}

static void send_response(struct client *client, struct response response, bool wants_content)
{
    uv_read_stop(stream_of(client));
    response_add_head(&client->head, &response, client->is_last_response);
    client->unsent = wants_content ? response_content(&response) : TEXT_OF("");
    if (wants_content && response.body)
        hold_body(client, response.body);
    write_piece(client);
}

static bool is_head(const struct client *client)
{
    return strcmp(client->request.method, "HEAD") == 0;
}

/* --- Dialogs -------------------------------------------------------------------------------- */

static void send_answer(struct client *client)
{
    struct json_answer *answer = &client->events;
    struct body *body = body_new(0);

    dialog_abandon(client->dialog);
    client->dialog = NULL;
    if (!body) {
        cut_off(client);
        return;
    }
    body->bytes = answer->bytes;
    answer->bytes = (struct buffer){0};
    send_response(client,
                  (struct response){answer->status, .body = body, .type = RESPONSE_JSON,
                                    .is_gzipped = answer->is_gzipped},
                  !is_head(client));
    body_release(body);
}

/* For a client that is waiting. It is still being read from, which shows when it goes. */
static void follow_dialog(struct client *client)
{
    buffer_truncate(&client->events.bytes, 0);

    enum dialog_state state = dialog_take(client->dialog, &client->events);
    if (state == DIALOG_BROKEN) {
        cut_off(client);
    } else if (state == DIALOG_ANSWERED) {
        send_answer(client);
    } else if (client->events.bytes.size > 0) {
        if (!client->is_stream)
            response_add_stream_head(&client->head);
        client->is_stream = true;
        client->unsent = buffer_text(&client->events.bytes);
        write_piece(client);
    }
}

/* Serving one client reorders the list, and can close others. */
static void on_news(uv_async_t *news)
{
    struct server *server = news->data;
    struct client *clients[SERVER_MAX_CLIENTS];
    size_t count = 0;

    for (struct client *client = server->oldest; client; client = client->newer)
        clients[count++] = client;
    for (size_t i = 0; i < count; i++) {
        if (clients[i]->phase == PHASE_WAITING)
            follow_dialog(clients[i]);
        else if (clients[i]->dialog && dialog_is_broken(clients[i]->dialog))
            cut_off(clients[i]);
    }
}

/* --- Requests ------------------------------------------------------------------------------- */

static void refuse(struct client *client, enum request_state state)
{
    struct response response = {STATUS_BAD_REQUEST, "this is no HTTP/1 request\n"};

    if (state == REQUEST_TOO_LARGE)
        response = (struct response){STATUS_HEAD_TOO_LARGE, "the request's head is over 16 KiB\n"};
    if (state == REQUEST_BODY_TOO_LARGE)
        response = RESPONSE_ERROR(STATUS_BODY_TOO_LARGE, "the request's body is over 64 KiB");
    client->server->errors++;
    client->is_last_response = true;
    send_response(client, response, true);
}

static enum request_state ask_for_body(struct client *client)
{
    const struct text go_on = TEXT_OF("HTTP/1.1 100 Continue\r\n\r\n");
    const uv_buf_t part = uv_buf_init((char *)go_on.data, (unsigned)go_on.size);
    enum request_state state = request_continue(&client->request);

    note_progress(client, PHASE_NEW);
    if (state == REQUEST_PARTIAL && request_header(&client->request, "Expect").size > 0)
        uv_try_write(stream_of(client), &part, 1);
    return state;
}

/* Gives REQUEST_PARTIAL once there is nothing more to do. */
static enum request_state respond(struct client *client)
{
    struct server *server = client->server;
    struct response response = server->handler(server->context, &client->request);

    if (response.status == STATUS_CONTINUE)
        return ask_for_body(client);
    client->is_last_response = !client->request.wants_more;
    if ((client->dialog = response.dialog)) {
        note_progress(client, PHASE_WAITING);
        dialog_await(client->dialog, &server->news);
        follow_dialog(client);
    } else {
        send_response(client, response, !is_head(client));
    }
    return REQUEST_PARTIAL;
}

static void lend_input(uv_handle_t *handle, size_t suggested_size, uv_buf_t *input)
{
    struct client *client = handle->data;

    (void)suggested_size;
    *input = uv_buf_init(client->server->input, sizeof client->server->input);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *input)
{
    struct client *client = stream->data;
    bool is_expected = client->phase == PHASE_NEW || client->phase == PHASE_IDLE;

    if (size > 0 && !is_expected) {
        client->drained_bytes += (size_t)size;
        client->is_last_response = true;
    }
    if (size < 0 || client->drained_bytes > MAX_DRAINED_BYTES) {
        close_client(client);
    } else if (size > 0 && is_expected) {
        enum request_state state =
            request_read(&client->request, (struct text){input->base, (size_t)size});

        while (state == REQUEST_WHOLE)
            state = respond(client);
        if (state != REQUEST_PARTIAL)
            refuse(client, state);
    }
}

static void start_reading(struct client *client, enum phase phase)
{
    note_progress(client, phase);
    request_begin(&client->request);
    if (uv_read_start(stream_of(client), lend_input, on_read) != 0)
        close_client(client);
}

/* --- Connections ---------------------------------------------------------------------------- */

static void on_sweep(uv_timer_t *timer)
{
    struct server *server = timer->data;

    for (struct client *client = server->oldest, *next; client; client = next) {
        next = client->newer;
        uint64_t quiet_ms = uv_now(&server->loop) - client->progress_ms;

        if (client->is_stream && client->phase == PHASE_WAITING && quiet_ms >= HEARTBEAT_MS) {
            client->unsent = TEXT_OF(":\n\n");
            write_piece(client);
        } else if (quiet_ms > patience_ms[client->phase]) {
            cut_off(client);
        }
    }
}

static bool accept_one(struct server *server)
{
    struct client *client = malloc(sizeof *client);

    if (!client)
        return false;
    *client = (struct client){.server = server, .head = {.limit = MAX_HEAD_BYTES}};
    uv_tcp_init(&server->loop, &client->tcp);
    client->tcp.data = client;
    link_client(client);
    if (server->client_count++ == 0)
        uv_timer_start(&server->sweep, on_sweep, SWEEP_MS, SWEEP_MS);
    if (uv_accept((uv_stream_t *)&server->listener, stream_of(client)) == 0) {
        uv_tcp_nodelay(&client->tcp, 1);
        start_reading(client, PHASE_NEW);
    } else {
        close_client(client);
    }
    return true;
}

static void accept_waiting(struct server *server)
{
    while (server->waiting_count > 0 && server->client_count < SERVER_MAX_CLIENTS &&
           accept_one(server))
        server->waiting_count--;
}

/* At the limit, a connection is accepted only once another has closed, at the end of the loop's
 * turn. So in a flood each is read many times before it is the oldest. */
static void on_connection(uv_stream_t *listener, int status)
{
    struct server *server = listener->data;

    if (status != 0) {
        server->errors++;
        return;
    }
    server->waiting_count++;
    accept_waiting(server);
    if (server->waiting_count > 0 && server->oldest)
        cut_off(server->oldest);
}

static void close_handles(struct server *server)
{
    server->waiting_count = 0;
    while (server->oldest)
        close_client(server->oldest);
    uv_close((uv_handle_t *)&server->listener, NULL);
    uv_close((uv_handle_t *)&server->sweep, NULL);
    if (server->news.data)
        uv_close((uv_handle_t *)&server->news, NULL);
}

static void on_stop(uv_async_t *stop)
{
    close_handles(stop->data);
    uv_close((uv_handle_t *)stop, NULL);
}

static void serve(void *context)
{
    struct server *server = context;

    uv_run(&server->loop, UV_RUN_DEFAULT);
}

static int find_port(struct server *server)
{
    struct address bound = {0};
    int size = sizeof bound.socket;
    int status = uv_tcp_getsockname(&server->listener, &bound.socket.any, &size);

    server->port = address_port(&bound);
    return status;
}

static int start(struct server *server, const struct sockaddr *address)
{
    const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, STACK_BYTES};

    uv_tcp_init(&server->loop, &server->listener);
    uv_timer_init(&server->loop, &server->sweep);
    server->listener.data = server->sweep.data = server->stop.data = server;

    int status = uv_tcp_bind(&server->listener, address, 0);
    if (status == 0)
        status = uv_listen((uv_stream_t *)&server->listener, BACKLOG, on_connection);
    if (status == 0)
        status = find_port(server);
    if (status == 0 && (status = uv_async_init(&server->loop, &server->news, on_news)) == 0)
        server->news.data = server;
    if (status == 0)
        status = uv_async_init(&server->loop, &server->stop, on_stop);
    if (status != 0) {
        close_handles(server);
        return status;
    }
    status = uv_thread_create_ex(&server->thread, &options, serve, server);
    if (status != 0)
        on_stop(&server->stop);
    return status;
}

struct server *server_open(const struct sockaddr *address, server_handler *handler, void *context,
                           struct error *err)
{
    struct server *server = calloc(1, sizeof *server);
    int status = server ? uv_loop_init(&server->loop) : UV_ENOMEM;

    if (status == 0) {
        server->handler = handler;
        server->context = context;
        if ((status = start(server, address)) == 0)
            return server;
        uv_run(&server->loop, UV_RUN_DEFAULT);
        uv_loop_close(&server->loop);
    }
    free(server);
    error_format(err, "cannot listen: %s", uv_strerror(status));
    return NULL;
}

void server_close(struct server *server)
{
    if (!server)
        return;
    uv_async_send(&server->stop);
    uv_thread_join(&server->thread);
    uv_loop_close(&server->loop);
    free(server);
}

int server_port(const struct server *server)
{
    return server->port;
}

struct server_counts server_counts(struct server *server)
{
    return (struct server_counts){server->bytes_sent, server->errors};
}
