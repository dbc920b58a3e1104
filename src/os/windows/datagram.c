#include "os/datagram.h"

struct datagram_offload datagram_offload_of(uv_udp_t *handle)
{
    (void)handle;
    return (struct datagram_offload){0};
}

int datagram_send(uv_udp_t *handle, struct datagram_offload *offload, const uv_buf_t *datagrams,
                  unsigned count)
{
    (void)offload;
    if (datagram_was_refused(handle))
        return UV_ECONNREFUSED;
    for (unsigned sent = 0; sent < count; sent++) {
        int result = uv_udp_try_send(handle, &datagrams[sent], 1, NULL);

        if (result < 0)
            return sent > 0 ? (int)sent : result;
    }
    return (int)count;
}

/* Windows tells only a reader, and calls it a reset. Wine keeps it as the socket's error. */
bool datagram_was_refused(uv_udp_t *handle)
{
    uv_os_fd_t descriptor;
    char byte;

    if (uv_fileno((uv_handle_t *)handle, &descriptor) != 0)
        return false;

    int error = recv((SOCKET)descriptor, &byte, 1, 0) == SOCKET_ERROR ? WSAGetLastError() : 0;
    int size = sizeof error;
    if (error == WSAEWOULDBLOCK)
        getsockopt((SOCKET)descriptor, SOL_SOCKET, SO_ERROR, (char *)&error, &size);
    return error == WSAECONNRESET || error == WSAECONNREFUSED;
}
