#include "web/server.h"

#include "web/address.h"
#include "web/clients.h"

#include <stdlib.h>

enum { BACKLOG = 1024, STACK_BYTES = 256 << 10, SWEEP_MS = 5000, REST_MS = 500 };

struct server {
    struct clients clients; /* first, so that they lead to the server */
    uv_loop_t loop;
    uv_thread_t thread;
    struct address address; /* as it is bound */
    uv_tcp_t listener;
    uv_timer_t rest; /* runs while the listener is closed for a failure */
    atomic_int failure;
    uv_async_t stop;
    uv_timer_t sweep;     /* runs while there are clients */
    size_t waiting_count; /* connections that are not accepted yet */
};

static void on_sweep(uv_timer_t *timer)
{
    struct server *server = timer->data;

    clients_sweep(&server->clients);
}

static void accept_waiting(struct server *server)
{
    while (server->waiting_count > 0 && server->clients.count < SERVER_MAX_CLIENTS &&
           clients_accept(&server->clients, &server->listener)) {
        server->waiting_count--;
        if (server->clients.count == 1)
            uv_timer_start(&server->sweep, on_sweep, SWEEP_MS, SWEEP_MS);
    }
}

static void on_gone(struct clients *clients)
{
    struct server *server = (struct server *)clients;

    if (clients->count == 0)
        uv_timer_stop(&server->sweep);
    accept_waiting(server);
}

static int start_listening(struct server *server, const struct sockaddr *address);
static void rest(struct server *server, int status);

static void on_rested(uv_timer_t *timer)
{
    struct server *server = timer->data;
    int status = start_listening(server, &server->address.socket.any);

    if (status == 0)
        server->failure = 0;
    else
        rest(server, status);
}

/* libuv tries a failed accept again at once and without end, as when no descriptor is left. Only
 * closing the listener stops that. */
static void rest(struct server *server, int status)
{
    server->clients.errors++;
    server->failure = status;
    server->waiting_count = 0;
    uv_close((uv_handle_t *)&server->listener, NULL);
    uv_update_time(&server->loop);
    uv_timer_start(&server->rest, on_rested, REST_MS, 0);
}

/* At the limit, a connection is accepted only once another has closed, at the end of the loop's
 * turn. So in a flood each is read many times before it is the oldest. */
static void on_connection(uv_stream_t *listener, int status)
{
    struct server *server = listener->data;

    if (status != 0) {
        rest(server, status);
        return;
    }
    server->waiting_count++;
    accept_waiting(server);
    if (server->waiting_count > 0)
        clients_cut_off_oldest(&server->clients);
}

static int start_listening(struct server *server, const struct sockaddr *address)
{
    uv_tcp_init(&server->loop, &server->listener);
    server->listener.data = server;

    int status = uv_tcp_bind(&server->listener, address, 0);
    return status != 0 ? status
                       : uv_listen((uv_stream_t *)&server->listener, BACKLOG, on_connection);
}

static void close_handles(struct server *server)
{
    server->waiting_count = 0;
    clients_close(&server->clients);
    if (!uv_is_closing((uv_handle_t *)&server->listener))
        uv_close((uv_handle_t *)&server->listener, NULL);
    uv_close((uv_handle_t *)&server->rest, NULL);
    uv_close((uv_handle_t *)&server->sweep, NULL);
    if (server->clients.news.data)
        uv_close((uv_handle_t *)&server->clients.news, NULL);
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

static int start(struct server *server, const struct sockaddr *address)
{
    const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, STACK_BYTES};
    int size = sizeof server->address.socket;

    uv_timer_init(&server->loop, &server->rest);
    uv_timer_init(&server->loop, &server->sweep);
    server->rest.data = server->sweep.data = server->stop.data = server;

    int status = start_listening(server, address);
    if (status == 0)
        status = uv_tcp_getsockname(&server->listener, &server->address.socket.any, &size);
    if (status == 0 &&
        (status = uv_async_init(&server->loop, &server->clients.news, clients_follow_dialogs)) == 0)
        server->clients.news.data = &server->clients;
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
        server->clients.handler = handler;
        server->clients.context = context;
        server->clients.on_gone = on_gone;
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
    return address_port(&server->address);
}

struct server_counts server_counts(struct server *server)
{
    return (struct server_counts){server->clients.bytes_sent, server->clients.errors,
                                  server->failure};
}

const char *server_take_cutoff(struct server *server)
{
    return atomic_exchange(&server->clients.cutoff, NULL);
}
