/* What libuv does not offer for a connected TCP socket. Neither call blocks. */
#pragma once

#include <uv.h>

/* Ends the connection with an error once the peer has left bytes unconfirmed for this long, where
 * the system would go on trying for many minutes. */
void stream_limit_silence(uv_tcp_t *handle, unsigned seconds);

/* How many of the bytes that were written the peer's system has yet to confirm. 0 if this system
 * does not tell. */
size_t stream_unconfirmed(uv_tcp_t *handle);
