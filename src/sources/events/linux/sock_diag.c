#include "sources/events/linux/sock_diag.h"

#include "base/bytes.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>

enum {
    DATAGRAM_BYTES = 32 << 10,     /* the most that the kernel puts in one */
    NOTICE_BUFFER_BYTES = 4 << 20, /* it grants up to net.core.rmem_max */
    NOTICES_AT_ONCE = 8192,
};

/* The kernel's numbers, which the header that has the whole of tcp_info lacks. */
enum { ESTABLISHED = 1, FIN_WAIT1 = 4, FIN_WAIT2, CLOSE_WAIT = 8, LAST_ACK, CLOSING = 11 };
enum {
    STATES_AFTER_FIN = 1 << CLOSE_WAIT | 1 << LAST_ACK | 1 << CLOSING,
    STATES_WITH_DATA = 1 << ESTABLISHED | 1 << FIN_WAIT1 | 1 << FIN_WAIT2 | STATES_AFTER_FIN,
};

struct sock_diag {
    int requests;
    int notices;
    void (*on_report)(void *context, const struct socket_report *report);
    void *context;
    uint8_t datagram[DATAGRAM_BYTES];
};

static bool open_sockets(struct sock_diag *self, struct error *err)
{
    const struct sockaddr_nl groups = {
        .nl_family = AF_NETLINK,
        .nl_groups = 1 << (SKNLGRP_INET_TCP_DESTROY - 1) | 1 << (SKNLGRP_INET6_TCP_DESTROY - 1),
    };

    self->requests = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    self->notices = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (self->requests < 0 || self->notices < 0)
        return error_errno(err, errno, "cannot open sock_diag");
    setsockopt(self->notices, SOL_SOCKET, SO_RCVBUF, &(int){NOTICE_BUFFER_BYTES}, sizeof(int));
    /* Or else one overrun would drop every notice until the buffer is empty. */
    setsockopt(self->notices, SOL_NETLINK, NETLINK_NO_ENOBUFS, &(int){1}, sizeof(int));
    if (bind(self->notices, (const struct sockaddr *)&groups, sizeof groups) != 0)
        return error_errno(err, errno, "cannot ask sock_diag for notices of closed sockets");
    return true;
}

struct sock_diag *sock_diag_open(void (*on_report)(void *context, const struct socket_report *),
                                 void *context, struct error *err)
{
    struct sock_diag *self = calloc(1, sizeof *self);

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    self->on_report = on_report;
    self->context = context;
    if (open_sockets(self, err))
        return self;
    sock_diag_close(self);
    return NULL;
}

void sock_diag_close(struct sock_diag *diag)
{
    if (!diag)
        return;
    if (diag->requests >= 0)
        close(diag->requests);
    if (diag->notices >= 0)
        close(diag->notices);
    free(diag);
}

/* Copies the start of the bytes, if they are enough. */
static bool peek(struct bytes bytes, void *into, size_t size)
{
    if (bytes.size < size)
        return false;
    memcpy(into, bytes.data, size);
    return true;
}

/* Messages and attributes alike have a header whose length counts the header too, and padding. */
static struct bytes take_body(struct bytes *rest, size_t length, size_t header_size)
{
    struct bytes body = bytes_skip(bytes_head(*rest, length), header_size);

    *rest = bytes_skip(*rest, NLMSG_ALIGN(length < header_size ? rest->size : length));
    return body;
}

/* Empty for what is left of a socket that only waits for its last packets. */
static struct bytes find_tcp_info(struct bytes attributes)
{
    for (struct nlattr header; peek(attributes, &header, sizeof header);) {
        struct bytes body = take_body(&attributes, header.nla_len, sizeof header);

        if (header.nla_type == INET_DIAG_INFO)
            return body;
    }
    return (struct bytes){0};
}

static bool report_socket(const struct sock_diag *self, struct bytes body, bool is_destroyed,
                          struct error *err)
{
    struct inet_diag_msg message;
    struct bytes info_bytes = find_tcp_info(bytes_skip(body, sizeof message));
    struct tcp_info info;

    if (!peek(body, &message, sizeof message) || info_bytes.size == 0)
        return true;
    if (!peek(info_bytes, &info, offsetof(struct tcp_info, tcpi_dsack_dups)))
        return error_set(err, "sock_diag counts the bytes that were sent only from Linux 4.19 on");

    /* The kernel counts the peer's FIN as a byte. A notice does not say if one came: most do. */
    bool has_fin = is_destroyed || (1 << message.idiag_state & STATES_AFTER_FIN);
    struct socket_report report = {
        .cookie = (uint64_t)message.id.idiag_cookie[1] << 32 | message.id.idiag_cookie[0],
        .received = info.tcpi_bytes_received - (has_fin && info.tcpi_bytes_received > 0),
        .sent = info.tcpi_bytes_sent - info.tcpi_bytes_retrans,
        .quiet_ms = info.tcpi_last_data_recv < info.tcpi_last_data_sent ? info.tcpi_last_data_recv
                                                                        : info.tcpi_last_data_sent,
        .remote_port = ntohs(message.id.idiag_dport),
        .local_port = ntohs(message.id.idiag_sport),
        .is_destroyed = is_destroyed,
    };

    if (message.idiag_family == AF_INET6) {
        memcpy(report.remote_address, message.id.idiag_dst, 16);
    } else {
        memset(report.remote_address + 10, 0xFF, 2);
        memcpy(report.remote_address + 12, message.id.idiag_dst, 4);
    }
    self->on_report(self->context, &report);
    return true;
}

/* Sets is_done at the end of a list, and leaves it alone otherwise. */
static bool read_datagram(const struct sock_diag *self, size_t size, bool is_notice, bool *is_done,
                          struct error *err)
{
    struct bytes rest = {self->datagram, size};

    for (struct nlmsghdr header; peek(rest, &header, sizeof header);) {
        struct bytes body = take_body(&rest, header.nlmsg_len, sizeof header);
        int code;

        if (header.nlmsg_type == SOCK_DIAG_BY_FAMILY && !report_socket(self, body, is_notice, err))
            return false;
        if (header.nlmsg_type != NLMSG_DONE && header.nlmsg_type != NLMSG_ERROR)
            continue;
        if (peek(body, &code, sizeof code) && code < 0)
            return error_errno(err, -code, "sock_diag does not list TCP sockets (module tcp_diag)");
        *is_done = true;
    }
    return true;
}

static bool list_family(struct sock_diag *self, uint8_t family, struct error *err)
{
    const struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } request = {
        {sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP},
        {.sdiag_family = family,
         .sdiag_protocol = IPPROTO_TCP,
         .idiag_ext = 1 << (INET_DIAG_INFO - 1),
         .idiag_states = STATES_WITH_DATA},
    };

    if (send(self->requests, &request, sizeof request, 0) < 0)
        return error_errno(err, errno, "cannot ask sock_diag for TCP sockets");
    for (bool is_done = false; !is_done;) {
        ssize_t size = TEMP_FAILURE_RETRY(recv(self->requests, self->datagram, DATAGRAM_BYTES, 0));

        if (size < 0)
            return error_errno(err, errno, "cannot read from sock_diag");
        if (!read_datagram(self, (size_t)size, false, &is_done, err))
            return false;
    }
    return true;
}

bool sock_diag_list(struct sock_diag *diag, struct error *err)
{
    return list_family(diag, AF_INET, err) && list_family(diag, AF_INET6, err);
}

bool sock_diag_read_notices(struct sock_diag *diag, int wait_ms, struct error *err)
{
    if (poll(&(struct pollfd){diag->notices, POLLIN}, 1, wait_ms) <= 0)
        return true;
    for (int i = 0; i < NOTICES_AT_ONCE; i++) {
        ssize_t size = recv(diag->notices, diag->datagram, DATAGRAM_BYTES, MSG_DONTWAIT);

        if (size < 0)
            return errno == EAGAIN || error_errno(err, errno, "cannot read from sock_diag");
        if (!read_datagram(diag, (size_t)size, true, &(bool){false}, err))
            return false;
    }
    return true;
}

uint32_t sock_diag_dropped(const struct sock_diag *diag)
{
    uint32_t memory[SK_MEMINFO_VARS] = {0};

    getsockopt(diag->notices, SOL_SOCKET, SO_MEMINFO, memory, &(socklen_t){sizeof memory});
    return memory[SK_MEMINFO_DROPS];
}
