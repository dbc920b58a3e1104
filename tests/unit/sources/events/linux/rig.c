#include "sources/events/linux/rig.h"

#include "os/clock.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

static void on_transfer(void *context, const struct transfer *transfer)
{
    struct watch *watch = context;
    int64_t window_ns = watch->request.scan.window_ns;

    if (memcmp(transfer->remote_address, &watch->peer, 16) != 0 ||
        (watch->local_port != 0 && transfer->local_port != watch->local_port))
        return;
    *(transfer->is_send ? &watch->sent : &watch->received) += transfer->size;
    watch->calls += transfer->count;
    watch->rows++;
    watch->late += transfer->time_ns < watch->progress_ns;
    if (window_ns != 0)
        watch->bytes_in_window[transfer->time_ns / window_ns % WINDOWS] += transfer->size;
    watch->last = *transfer;
    snprintf(watch->process, sizeof watch->process, "%.*s", TEXT_ARGS(transfer->process));
}

static void on_progress(void *context, int64_t time_ns)
{
    ((struct watch *)context)->progress_ns = time_ns;
}

static void on_lost(void *context, uint64_t count)
{
    ((struct watch *)context)->lost += count;
}

void open_watch(struct watch *watch, struct scan scan)
{
    static uint8_t serial;
    struct error err;
    pid_t pid = getpid();

    *watch = (struct watch){.request.scan = scan};
    watch->request.log = unit_log_start(&watch->said);
    memcpy(watch->peer.s6_addr + 10,
           (uint8_t[]){0xFF, 0xFF, 127, (uint8_t)(pid >> 8 | 128), (uint8_t)pid, ++serial}, 6);
    watch->stream = live_tcp_class.open(&watch->request, NULL, &err);
    if (!watch->stream)
        fail_msg("%s", err.message);
}

void pump(struct watch *watch)
{
    const struct event_handler handler = {NULL, on_transfer, on_progress, on_lost, NULL, watch};
    struct error err;

    if (live_tcp_class.pump(watch->stream, &handler, &err) != PUMP_MORE)
        fail_msg("%s", err.message);
}

void catch_up(struct watch *watch)
{
    int64_t now_ns = clock_utc_ns();

    while (watch->progress_ns <= now_ns) {
        assert_true((clock_utc_ns() - now_ns) / MILLISECOND_NS < PATIENCE_MS);
        pump(watch);
    }
}

void expect_and_close(struct watch *watch, uint64_t received, uint64_t sent)
{
    catch_up(watch);
    live_tcp_class.close(watch->stream);
    assert_int_equal(watch->received, received);
    assert_int_equal(watch->sent, sent);
}

/* --- Traffic -------------------------------------------------------------------------------- */

int bound_socket(int family, int type, struct in6_addr address)
{
    struct sockaddr_in v4 = {AF_INET, 0, {address.s6_addr32[3]}};
    struct sockaddr_in6 v6 = {AF_INET6, .sin6_addr = address};
    int handle = socket(family, type, 0);

    assert_int_equal(family == AF_INET ? bind(handle, (struct sockaddr *)&v4, sizeof v4)
                                       : bind(handle, (struct sockaddr *)&v6, sizeof v6),
                     0);
    return handle;
}

void connect_to(int client, int server)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;

    assert_int_equal(getsockname(server, (struct sockaddr *)&address, &size), 0);
    assert_int_equal(connect(client, (struct sockaddr *)&address, size), 0);
}

uint16_t port_of(int handle)
{
    struct sockaddr_in6 address = {0};

    getsockname(handle, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return ntohs(address.sin6_port);
}

struct in6_addr server_address(struct in6_addr peer)
{
    if (IN6_IS_ADDR_V4MAPPED(&peer))
        peer.s6_addr32[3] = htonl(INADDR_LOOPBACK);
    return peer;
}

struct pair connect_pair(const struct watch *watch, int family)
{
    int listener = bound_socket(family, SOCK_STREAM, server_address(watch->peer));
    struct pair pair = {bound_socket(family, SOCK_STREAM, watch->peer)};

    assert_int_equal(listen(listener, 1), 0);
    connect_to(pair.client, listener);
    pair.server = accept(listener, NULL, NULL);
    setsockopt(pair.client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    close(listener);
    return pair;
}

void close_pair(struct pair pair)
{
    close(pair.server);
    close(pair.client);
}

void put(int to, size_t size)
{
    static const char zeros[4096];

    assert_int_equal(send(to, zeros, size, 0), size);
}

void take(int from, size_t size, int flags)
{
    char bytes[4096];

    assert_int_equal(recv(from, bytes, size, MSG_WAITALL | flags), size);
}

void exchange(struct pair pair, size_t size, size_t reply_size)
{
    put(pair.client, size);
    take(pair.server, size, 0);
    put(pair.server, reply_size);
    take(pair.client, reply_size, 0);
}

void make_short_connections(const struct watch *watch, int count)
{
    for (int i = 0; i < count; i++) {
        struct pair pair = connect_pair(watch, AF_INET);

        exchange(pair, 10, 1);
        setsockopt(pair.client, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
                   sizeof(struct linger));
        close(pair.client);
        close(pair.server);
    }
}

void move_without_copying(const struct watch *watch)
{
    struct pair pair = connect_pair(watch, AF_INET);
    int file = memfd_create("test", 0);
    int pipe_ends[2];

    assert_int_equal(ftruncate(file, 3000), 0);
    assert_int_equal(pipe(pipe_ends), 0);
    assert_int_equal(sendfile(pair.server, file, NULL, 3000), 3000);
    put(pair.client, 700);
    assert_int_equal(splice(pair.server, NULL, pipe_ends[1], NULL, 700, 0), 700);
    assert_int_equal(splice(pipe_ends[0], NULL, pair.server, NULL, 700, 0), 700);
    take(pair.client, 3700, 0);
    close_pair(pair);
    close_pair((struct pair){pipe_ends[0], pipe_ends[1]});
    close(file);
}
