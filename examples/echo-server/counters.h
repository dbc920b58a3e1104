/* What the server publishes. These 14 declarations are shown as 26 counters. */
#pragma once

#include <tacho.h>

#define COUNTERS_OBJECT "Echo Server"

enum counter {
    BYTES_IN,
    BYTES_OUT,
    CONNECTIONS_ACTIVE,
    BUFFERS_TOTAL,
    BUFFERS_IN_USE,
    SOCKETS_TOTAL,
    SOCKETS_IN_USE,
    IO_THREADS_ACTIVE,
    IO_THREADS_PROCESSING,
    IO_EVENTS,
    LOGIC_QUEUE,
    LOGIC_THREADS_ACTIVE,
    LOGIC_THREADS_PROCESSING,
    LOGIC_EVENTS,
    COUNTER_COUNT,
};

extern const struct tacho_counter counters[COUNTER_COUNT];
