#include "os/datagram.h"

#include <errno.h>
#include <sys/socket.h>

enum { MAX_DATAGRAMS = 32 }; /* in one call */

static int descriptor_of(uv_udp_t *handle)
{
    uv_os_fd_t descriptor = -1;

    uv_fileno((uv_handle_t *)handle, &descriptor);
    return descriptor;
}

int datagram_send(uv_udp_t *handle, const uv_buf_t *datagrams, unsigned count)
{
    struct iovec contents[MAX_DATAGRAMS];
    struct mmsghdr messages[MAX_DATAGRAMS];

    if (count > MAX_DATAGRAMS)
        count = MAX_DATAGRAMS;
    for (unsigned i = 0; i < count; i++) {
        contents[i] = (struct iovec){datagrams[i].base, datagrams[i].len};
        messages[i] = (struct mmsghdr){.msg_hdr = {.msg_iov = &contents[i], .msg_iovlen = 1}};
    }

    int sent = sendmmsg(descriptor_of(handle), messages, count, 0);
    return sent < 0 ? uv_translate_sys_error(errno) : sent;
}

bool datagram_was_refused(uv_udp_t *handle)
{
    int error = 0;
    socklen_t size = sizeof error;

    getsockopt(descriptor_of(handle), SOL_SOCKET, SO_ERROR, &error, &size);
    return error == ECONNREFUSED;
}
