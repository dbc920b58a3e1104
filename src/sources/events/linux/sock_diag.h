/* What the kernel tells any user of the TCP sockets in this network namespace: a list of those
 * that are open, and a notice of each that is destroyed. */
#pragma once
#include "base/error.h"

#include <stdint.h>

/* The totals are of its whole life. */
struct socket_report {
    uint64_t cookie;            /* its identity */
    uint64_t received;          /* what has arrived, read or not */
    uint64_t sent;              /* what has left, each byte once */
    uint32_t quiet_ms;          /* since data last went either way */
    uint8_t remote_address[16]; /* as in struct transfer */
    uint16_t remote_port;
    uint16_t local_port;
    bool is_destroyed;
};

struct sock_diag;

/* NULL on failure. Notices are kept from now on. */
struct sock_diag *sock_diag_open(void (*on_report)(void *context, const struct socket_report *),
                                 void *context, struct error *err);
void sock_diag_close(struct sock_diag *diag);

bool sock_diag_list(struct sock_diag *diag, struct error *err);
/* Waits for the first notice, and reports a bounded number. */
bool sock_diag_read_notices(struct sock_diag *diag, int wait_ms, struct error *err);
/* How many notices have found no room so far. */
uint32_t sock_diag_dropped(const struct sock_diag *diag);
