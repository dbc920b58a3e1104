#include "os/stream.h"

#include <stdint.h>

/* From Windows 10 1703 on. The headers hide them from a program that also runs on older ones. */
#define IOCTL_TCP_INFO _WSAIORW(IOC_VENDOR, 39)
enum { OPTION_MAX_RETRANSMIT_TIME = 5 }; /* TCP_MAXRT */

/* TCP_INFO_v0 */
struct tcp_facts {
    uint32_t state, segment_size;
    uint64_t connection_ms;
    uint32_t has_timestamps, round_trip_us, min_round_trip_us, bytes_in_flight;
    uint8_t rest[56];
};

void stream_limit_silence(uv_tcp_t *handle, unsigned seconds)
{
    uv_os_fd_t socket;

    if (uv_fileno((uv_handle_t *)handle, &socket) == 0)
        setsockopt((SOCKET)socket, IPPROTO_TCP, OPTION_MAX_RETRANSMIT_TIME, (const char *)&seconds,
                   sizeof seconds);
}

size_t stream_unconfirmed(uv_tcp_t *handle)
{
    struct tcp_facts facts;
    DWORD version = 0, size;
    uv_os_fd_t socket;

    if (uv_fileno((uv_handle_t *)handle, &socket) != 0 ||
        WSAIoctl((SOCKET)socket, IOCTL_TCP_INFO, &version, sizeof version, &facts, sizeof facts,
                 &size, NULL, NULL) != 0)
        return 0;
    return facts.bytes_in_flight;
}
