#include "traffic.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#ifdef _WIN32
#define last_error() uv_translate_sys_error(WSAGetLastError())
#define IO_SIZE(size) ((int)(size))
#else
#include <unistd.h>
#define last_error() uv_translate_sys_error(errno)
#define IO_SIZE(size) (size)
#define closesocket close
#define INVALID_SOCKET (-1)
#endif

enum { PIECE_BYTES = 16 << 10 }; /* fits the sockets' buffers, so a send never waits for a read */

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct source {
    uv_os_sock_t client, server; /* the two ends of its connection */
    uint64_t message_bytes, reply_bytes;
};

struct traffic {
    union address first, server;
    socklen_t address_size;
    uv_os_sock_t listener;
    struct source sources[TRAFFIC_MAX_SOURCES];
    char piece[PIECE_BYTES];
};

static bool fail(struct error *err, const char *action)
{
    return error_set(err, "cannot %s: %s", action, uv_strerror(last_error()));
}

static void close_socket(uv_os_sock_t *handle)
{
    if (*handle != INVALID_SOCKET)
        closesocket(*handle);
    *handle = INVALID_SOCKET;
}

static bool choose_addresses(struct traffic *self, const char *first, struct error *err)
{
    if (strcmp(first, "::1") == 0) {
        uv_ip6_addr(first, 0, &self->first.v6);
        self->server = self->first;
        self->address_size = sizeof self->server.v6;
        return true;
    }
    if (uv_ip4_addr(first, 0, &self->first.v4) != 0 ||
        ntohl(self->first.v4.sin_addr.s_addr) < 0x7F000002 ||
        ntohl(self->first.v4.sin_addr.s_addr) > 0x7FFFFF00)
        return error_set(err, "the first source is ::1, or from 127.0.0.2 to 127.255.255.0");
    uv_ip4_addr("127.0.0.1", 0, &self->server.v4);
    self->address_size = sizeof self->server.v4;
    return true;
}

static bool start_server(struct traffic *self, struct error *err)
{
    self->listener = socket(self->server.any.sa_family, SOCK_STREAM, 0);
    if (self->listener == INVALID_SOCKET ||
        bind(self->listener, &self->server.any, self->address_size) != 0 ||
        getsockname(self->listener, &self->server.any, &self->address_size) != 0 ||
        listen(self->listener, SOMAXCONN) != 0)
        return fail(err, "listen");
    return true;
}

struct traffic *traffic_open(const char *first, struct error *err)
{
    struct traffic *self = calloc(1, sizeof *self);

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
#ifdef _WIN32
    WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
#endif
    self->listener = INVALID_SOCKET;
    for (unsigned i = 0; i < TRAFFIC_MAX_SOURCES; i++)
        self->sources[i].client = self->sources[i].server = INVALID_SOCKET;
    if (choose_addresses(self, first, err) && start_server(self, err))
        return self;
    traffic_close(self);
    return NULL;
}

void traffic_close(struct traffic *traffic)
{
    if (!traffic)
        return;
    for (unsigned i = 0; i < TRAFFIC_MAX_SOURCES; i++)
        traffic_hang_up(traffic, i);
    close_socket(&traffic->listener);
    free(traffic);
}

static union address address_of(const struct traffic *self, unsigned source)
{
    union address address = self->first;

    if (address.any.sa_family == AF_INET)
        address.v4.sin_addr.s_addr = htonl(ntohl(address.v4.sin_addr.s_addr) + source);
    return address;
}

static bool connect_source(struct traffic *self, unsigned index, struct error *err)
{
    struct source *source = &self->sources[index];
    union address address = address_of(self, index);
    union address peer = {0};
    socklen_t size = self->address_size;
    const int yes = 1;

    source->client = socket(address.any.sa_family, SOCK_STREAM, 0);
    if (source->client == INVALID_SOCKET || bind(source->client, &address.any, size) != 0 ||
        connect(source->client, &self->server.any, size) != 0 ||
        getsockname(source->client, &address.any, &size) != 0)
        return fail(err, "connect");
    while (memcmp(&peer, &address, (size_t)size) != 0) {
        close_socket(&source->server); /* another program's */
        source->server = accept(self->listener, &peer.any, &size);
        if (source->server == INVALID_SOCKET)
            return fail(err, "accept");
    }
    setsockopt(source->client, IPPROTO_TCP, TCP_NODELAY, (const char *)&yes, sizeof yes);
    setsockopt(source->server, IPPROTO_TCP, TCP_NODELAY, (const char *)&yes, sizeof yes);
    return true;
}

static bool carry(char *piece, uv_os_sock_t from, uv_os_sock_t to, uint64_t size, uint64_t *total,
                  struct error *err)
{
    while (size > 0) {
        ssize_t unread = send(from, piece, IO_SIZE(size < PIECE_BYTES ? size : PIECE_BYTES), 0);

        if (unread < 0)
            return fail(err, "send");
        size -= (uint64_t)unread;
        *total += (uint64_t)unread;
        for (ssize_t taken; unread > 0; unread -= taken) {
            taken = recv(to, piece, IO_SIZE((size_t)unread), 0);
            if (taken <= 0)
                return fail(err, "receive");
        }
    }
    return true;
}

bool traffic_exchange(struct traffic *traffic, unsigned source, uint64_t size, uint64_t reply_size,
                      struct error *err)
{
    struct source *ends = &traffic->sources[source];

    return (ends->client != INVALID_SOCKET || connect_source(traffic, source, err)) &&
           carry(traffic->piece, ends->client, ends->server, size, &ends->message_bytes, err) &&
           carry(traffic->piece, ends->server, ends->client, reply_size, &ends->reply_bytes, err);
}

/* The server first: then it is its one port that lingers, and the sources do not run out. */
void traffic_hang_up(struct traffic *traffic, unsigned source)
{
    close_socket(&traffic->sources[source].server);
    close_socket(&traffic->sources[source].client);
}

static void print_total(union address address, uint64_t received, uint64_t sent)
{
    char name[INET6_ADDRSTRLEN];

    uv_ip_name(&address.any, name, sizeof name);
    printf("%-15s  received %" PRIu64 "  sent %" PRIu64 "\n", name, received, sent);
}

void traffic_print_totals(const struct traffic *traffic)
{
    bool has_one_address = traffic->server.any.sa_family == AF_INET6;
    uint64_t messages = 0, replies = 0;

    for (unsigned i = 0; i < TRAFFIC_MAX_SOURCES; i++) {
        const struct source *source = &traffic->sources[i];

        messages += source->message_bytes;
        replies += source->reply_bytes;
        if (!has_one_address && source->message_bytes + source->reply_bytes > 0)
            print_total(address_of(traffic, i), source->message_bytes, source->reply_bytes);
    }
    if (has_one_address)
        print_total(traffic->server, messages + replies, messages + replies);
    else
        print_total(traffic->server, replies, messages);
    fflush(stdout);
}
