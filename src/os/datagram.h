/* What libuv does not offer for a connected UDP socket. No call blocks. */
#pragma once

#include <stdbool.h>
#include <uv.h>

enum { DATAGRAM_MAX_COUNT = 64 }; /* in one send */

/* Segmentation offload: neighbours of one size pass through the system's network stack as one, for
 * a fraction of the cost, and a receiver gets the same datagrams. */
struct datagram_offload {
    size_t max_size; /* of a datagram that goes that way; 0 if none does */
};

/* For a socket that has just been connected. */
struct datagram_offload datagram_offload_of(uv_udp_t *handle);

/* Sends each buffer as a datagram, as cheaply as it can. What the route will not have offloaded
 * goes plainly, and `offload` remembers that. Returns how many went, at least one, or libuv's code
 * for why the first did not. That may be the refusal of an earlier one. */
int datagram_send(uv_udp_t *handle, struct datagram_offload *offload, const uv_buf_t *datagrams,
                  unsigned count);

/* Whether word has come that nobody took an earlier datagram. It may be told only once. */
bool datagram_was_refused(uv_udp_t *handle);
