#include "listener.h"

#ifdef _WIN32
#define last_error() uv_translate_sys_error(WSAGetLastError())
/* Windows reuses a port without being asked, and its SO_REUSEADDR would let another take it. */
#define PORT_OPTION SO_EXCLUSIVEADDRUSE
#else
#include <errno.h>
#include <unistd.h>
#define last_error() uv_translate_sys_error(errno)
#define PORT_OPTION SO_REUSEADDR
#define INVALID_SOCKET (-1)
#define closesocket close
#endif

enum { PAUSE_MS = 100 };

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static void on_client(uv_poll_t *poll, int status, int events);

void listener_close_socket(uv_os_sock_t socket)
{
    closesocket(socket);
}

static void on_pause_over(uv_timer_t *pause)
{
    struct listener *listener = pause->data;

    uv_poll_start(&listener->poll, UV_READABLE, on_client);
}

static void on_client(uv_poll_t *poll, int status, int events)
{
    struct listener *listener = poll->data;
    uv_os_sock_t client;

    (void)events;
    while ((client = accept(listener->socket, NULL, NULL)) != INVALID_SOCKET)
        server_adopt(listener->server, client);
    /* Out of descriptors, say. The client is still waiting, so to go on polling would spin. */
    if (last_error() != UV_EAGAIN || status < 0) {
        uv_poll_stop(poll);
        uv_timer_start(&listener->pause, on_pause_over, PAUSE_MS, 0);
    }
}

static int open_socket(struct listener *listener, const struct options *options)
{
    union address address;
    socklen_t size = sizeof address;
    const int yes = 1;

    if (uv_ip4_addr(options->address, (int)options->port, &address.v4) < 0 &&
        uv_ip6_addr(options->address, (int)options->port, &address.v6) < 0)
        return UV_EADDRNOTAVAIL;

    bool is_v4 = address.any.sa_family == AF_INET;
    listener->socket = socket(address.any.sa_family, SOCK_STREAM, 0);
    if (listener->socket == INVALID_SOCKET)
        return last_error();
    if (setsockopt(listener->socket, SOL_SOCKET, PORT_OPTION, (const char *)&yes, sizeof yes) ||
        bind(listener->socket, &address.any, is_v4 ? sizeof address.v4 : sizeof address.v6) ||
        listen(listener->socket, SOMAXCONN) || getsockname(listener->socket, &address.any, &size)) {
        int code = last_error();

        closesocket(listener->socket);
        return code;
    }
    listener->port = ntohs(is_v4 ? address.v4.sin_port : address.v6.sin6_port);
    return 0;
}

int listener_open(struct listener *listener, uv_loop_t *loop, const struct options *options,
                  struct server *server)
{
    int code;

    if ((code = open_socket(listener, options)) < 0 ||
        (code = uv_poll_init_socket(loop, &listener->poll, listener->socket)) < 0 ||
        (code = uv_timer_init(loop, &listener->pause)) < 0)
        return code;
    listener->server = server;
    listener->poll.data = listener;
    listener->pause.data = listener;
    return uv_poll_start(&listener->poll, UV_READABLE, on_client);
}
