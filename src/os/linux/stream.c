#include "os/stream.h"

#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>

void stream_limit_silence(uv_tcp_t *handle, unsigned seconds)
{
    unsigned ms = seconds * 1000;
    uv_os_fd_t socket;

    if (uv_fileno((uv_handle_t *)handle, &socket) == 0)
        setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &ms, sizeof ms);
}

size_t stream_unconfirmed(uv_tcp_t *handle)
{
    uv_os_fd_t socket;
    int bytes = 0;

    if (uv_fileno((uv_handle_t *)handle, &socket) != 0 || ioctl(socket, SIOCOUTQ, &bytes) != 0)
        return 0;
    return (size_t)bytes;
}
