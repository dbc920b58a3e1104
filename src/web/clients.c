#include "web/clients.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_HEAD_BYTES = 1024,
    PIECE_BYTES = 64 << 10, /* a client shows progress by taking this much */
    MAX_DRAINED_BYTES = 1 << 20,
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
static const struct {
    uint64_t ms;
    const char *limit; /* NULL where running out is nobody's failure */
} patience[] = {
    [PHASE_NEW] = {10000, "the limit of 10 s for a request"},
    [PHASE_WAITING] = {120000, "the limit of 2 min for an answer to be made"},
    [PHASE_SENDING] = {30000, "the limit of 30 s to take 64 KB of an answer"},
    [PHASE_IDLE] = {300000},
    [PHASE_DRAINING] = {2000},
};

struct client {
    uv_tcp_t tcp;
    uv_write_t write;
    uv_shutdown_t shutdown;
    struct clients *all;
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

static void start_reading(struct client *client, enum phase phase);
static void follow_dialog(struct client *client);

static uv_stream_t *stream_of(struct client *client)
{
    return (uv_stream_t *)&client->tcp;
}

static void unlink_client(struct client *client)
{
    struct clients *all = client->all;

    *(client->older ? &client->older->newer : &all->oldest) = client->newer;
    *(client->newer ? &client->newer->older : &all->newest) = client->older;
}

static void link_client(struct client *client)
{
    struct clients *all = client->all;

    client->older = all->newest;
    client->newer = NULL;
    *(all->newest ? &all->newest->newer : &all->oldest) = client;
    all->newest = client;
}

static void note_progress(struct client *client, enum phase phase)
{
    client->phase = phase;
    client->progress_ms = uv_now(client->tcp.loop);
    unlink_client(client);
    link_client(client);
}

static void stop_counting_body(struct client *client)
{
    if (client->body && --client->body->senders == 0) {
        client->all->body_count--;
        client->all->body_bytes -= client->body->bytes.size;
    }
}

static void on_closed(uv_handle_t *handle)
{
    struct client *client = handle->data;
    struct clients *all = client->all;

    body_release(client->body);
    request_release(&client->request);
    buffer_release(&client->head);
    buffer_release(&client->events.bytes);
    free(client);
    all->count--;
    all->on_gone(all);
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
    client->all->errors += client->phase == PHASE_NEW || client->phase == PHASE_SENDING;
    close_client(client);
}

static void cut_off_past(struct client *client, const char *limit)
{
    if (limit)
        client->all->cutoff = limit;
    cut_off(client);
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
    client->all->bytes_sent += client->writing_bytes;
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
    struct clients *all = client->all;
    struct client *other = all->oldest;

    client->body = body_hold(body);
    if (body->senders++ == 0) {
        all->body_count++;
        all->body_bytes += body->bytes.size;
    }
    while (other && all->body_count > SERVER_MAX_BODIES &&
           all->body_bytes > SERVER_MAX_BODY_BYTES) {
        struct client *next = other->newer;

        if (other->body && other->body != body)
            cut_off_past(other, "the limit of 4 answers and 16 MB that are still being sent");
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

static void cut_off_broken(struct client *client)
{
    cut_off_past(client, client->dialog->has_lagged
                             ? "the limit of 2 MB that a stream's reader is behind"
                             : NULL);
}

/* For a client that is waiting. It is still being read from, which shows when it goes. */
static void follow_dialog(struct client *client)
{
    buffer_truncate(&client->events.bytes, 0);

    enum dialog_state state = dialog_take(client->dialog, &client->events);
    if (state == DIALOG_BROKEN) {
        cut_off_broken(client);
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
void clients_follow_dialogs(uv_async_t *news)
{
    struct clients *all = news->data;
    struct client *clients[SERVER_MAX_CLIENTS];
    size_t count = 0;

    for (struct client *client = all->oldest; client; client = client->newer)
        clients[count++] = client;
    for (size_t i = 0; i < count; i++) {
        if (clients[i]->phase == PHASE_WAITING)
            follow_dialog(clients[i]);
        else if (clients[i]->dialog && dialog_is_broken(clients[i]->dialog))
            cut_off_broken(clients[i]);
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
    client->all->errors++;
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
    struct clients *all = client->all;
    struct response response = all->handler(all->context, &client->request);

    if (response.status == STATUS_CONTINUE)
        return ask_for_body(client);
    client->is_last_response = !client->request.wants_more;
    if ((client->dialog = response.dialog)) {
        note_progress(client, PHASE_WAITING);
        dialog_await(client->dialog, &all->news);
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
    *input = uv_buf_init(client->all->input, sizeof client->all->input);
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

void clients_sweep(struct clients *all)
{
    for (struct client *client = all->oldest, *next; client; client = next) {
        next = client->newer;
        uint64_t quiet_ms = uv_now(client->tcp.loop) - client->progress_ms;

        if (client->is_stream && client->phase == PHASE_WAITING && quiet_ms >= HEARTBEAT_MS) {
            client->unsent = TEXT_OF(":\n\n");
            write_piece(client);
        } else if (quiet_ms > patience[client->phase].ms) {
            cut_off_past(client, patience[client->phase].limit);
        }
    }
}

bool clients_accept(struct clients *all, uv_tcp_t *listener)
{
    struct client *client = malloc(sizeof *client);

    if (!client)
        return false;
    *client = (struct client){.all = all, .head = {.limit = MAX_HEAD_BYTES}};
    uv_tcp_init(listener->loop, &client->tcp);
    client->tcp.data = client;
    link_client(client);
    all->count++;
    if (uv_accept((uv_stream_t *)listener, stream_of(client)) == 0) {
        uv_tcp_nodelay(&client->tcp, 1);
        start_reading(client, PHASE_NEW);
    } else {
        close_client(client);
    }
    return true;
}

void clients_cut_off_oldest(struct clients *all)
{
    if (all->oldest)
        cut_off_past(all->oldest, "the limit of 256 connections");
}

void clients_close(struct clients *all)
{
    while (all->oldest)
        close_client(all->oldest);
}
