#include "os/datagram.h"

#include <errno.h>
#include <netinet/udp.h>
#include <stdalign.h>
#include <string.h>
#include <sys/socket.h>

enum {
    MIN_SEGMENTS = 4, /* fewer would save next to nothing */
    MAX_MESSAGE_BYTES = 65507,
};

/* Each is one datagram, or a run of them that the system cuts apart. */
struct messages {
    unsigned count;
    struct mmsghdr items[DATAGRAM_MAX_COUNT];
    alignas(struct cmsghdr) char controls[DATAGRAM_MAX_COUNT / MIN_SEGMENTS]
                                         [CMSG_SPACE(sizeof(uint16_t))];
};

static int descriptor_of(uv_udp_t *handle)
{
    uv_os_fd_t descriptor = -1;

    uv_fileno((uv_handle_t *)handle, &descriptor);
    return descriptor;
}

/* Linux before 4.18 would ignore the request, and send a whole run as one datagram. */
struct datagram_offload datagram_offload_of(uv_udp_t *handle)
{
    int segment_size;
    socklen_t size = sizeof segment_size;
    bool is_known =
        getsockopt(descriptor_of(handle), SOL_UDP, UDP_SEGMENT, &segment_size, &size) == 0;

    return (struct datagram_offload){is_known ? MAX_MESSAGE_BYTES / MIN_SEGMENTS : 0};
}

/* How many go in the message that starts with the first. */
static unsigned measure_run(const struct iovec *contents, unsigned count, size_t max_size)
{
    size_t size = contents[0].iov_len;
    unsigned run = 1;

    if (size == 0 || size > max_size)
        return 1;
    while (run < count && contents[run].iov_len == size && (run + 1) * size <= MAX_MESSAGE_BYTES)
        run++;
    return run >= MIN_SEGMENTS ? run : 1;
}

static void ask_for_segments(struct msghdr *message, char *control)
{
    uint16_t size = (uint16_t)message->msg_iov[0].iov_len;

    message->msg_controllen = CMSG_SPACE(sizeof size);
    message->msg_control = memset(control, 0, message->msg_controllen);

    struct cmsghdr *header = CMSG_FIRSTHDR(message);
    header->cmsg_len = CMSG_LEN(sizeof size);
    header->cmsg_level = SOL_UDP;
    header->cmsg_type = UDP_SEGMENT;
    memcpy(CMSG_DATA(header), &size, sizeof size);
}

static void compose(struct messages *messages, struct iovec *contents, unsigned count,
                    size_t max_size)
{
    messages->count = 0;
    for (unsigned at = 0, run; at < count; at += run) {
        struct mmsghdr *item = &messages->items[messages->count++];

        run = measure_run(&contents[at], count - at, max_size);
        *item = (struct mmsghdr){.msg_hdr = {.msg_iov = &contents[at], .msg_iovlen = run}};
        if (run > 1)
            ask_for_segments(&item->msg_hdr, messages->controls[at / MIN_SEGMENTS]);
    }
}

/* As from IPsec, a device that makes no checksums, or an MTU that is less than a segment. */
static bool is_refusal_to_segment(const struct msghdr *message, int code)
{
    return message->msg_iovlen > 1 && (code == EIO || code == EINVAL || code == EMSGSIZE);
}

int datagram_send(uv_udp_t *handle, struct datagram_offload *offload, const uv_buf_t *datagrams,
                  unsigned count)
{
    struct iovec contents[DATAGRAM_MAX_COUNT];
    struct messages messages;
    int sent;

    if (count > DATAGRAM_MAX_COUNT)
        count = DATAGRAM_MAX_COUNT;
    for (unsigned i = 0; i < count; i++)
        contents[i] = (struct iovec){datagrams[i].base, datagrams[i].len};

    /* Only the first message's error is told. A later one is refused again when it is the first. */
    for (;;) {
        compose(&messages, contents, count, offload->max_size);
        if ((sent = sendmmsg(descriptor_of(handle), messages.items, messages.count, 0)) >= 0)
            break;
        if (!is_refusal_to_segment(&messages.items[0].msg_hdr, errno))
            return uv_translate_sys_error(errno);
        offload->max_size = datagrams[0].len - 1;
    }

    size_t datagram_count = 0;
    for (int i = 0; i < sent; i++)
        datagram_count += messages.items[i].msg_hdr.msg_iovlen;
    return (int)datagram_count;
}

bool datagram_was_refused(uv_udp_t *handle)
{
    int error = 0;
    socklen_t size = sizeof error;

    getsockopt(descriptor_of(handle), SOL_SOCKET, SO_ERROR, &error, &size);
    return error == ECONNREFUSED;
}
