/* What libuv does not offer for a connected UDP socket. Neither call blocks. */
#pragma once

#include <stdbool.h>
#include <uv.h>

/* Sends each buffer as a datagram, in as few system calls as it can. Returns how many went, at
 * least one, or libuv's code for why the first did not. That may be the refusal of an earlier one.
 */
int datagram_send(uv_udp_t *handle, const uv_buf_t *datagrams, unsigned count);

/* Whether word has come that nobody took an earlier datagram. It may be told only once. */
bool datagram_was_refused(uv_udp_t *handle);
