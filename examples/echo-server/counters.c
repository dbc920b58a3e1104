#include "counters.h"

const struct tacho_counter counters[COUNTER_COUNT] = {
    [BYTES_IN] = {"Bytes In", TACHO_TOTAL, "Bytes read from clients."},
    [BYTES_OUT] = {"Bytes Out", TACHO_TOTAL, "Bytes of the replies that were written whole."},
    [CONNECTIONS_ACTIVE] = {"Connections Active", TACHO_GAUGE, "Clients that are connected."},

    [BUFFERS_TOTAL] = {"IO Buffers Total", TACHO_LEVEL,
                       "Buffers that are allocated, in use or spare. If they keep being made and "
                       "freed, the pool is too small."},
    [BUFFERS_IN_USE] = {"IO Buffers In Use", TACHO_LEVEL,
                        "Buffers that hold a message, from its read to the end of its reply."},
    [SOCKETS_TOTAL] = {"Sockets Total", TACHO_LEVEL,
                       "Socket objects that are allocated, in use or spare. If they keep being "
                       "made and freed, the pool is too small."},
    [SOCKETS_IN_USE] = {"Sockets In Use", TACHO_LEVEL,
                        "Socket objects that serve a client, or are still being closed."},

    [IO_THREADS_ACTIVE] = {"IO Threads Active", TACHO_GAUGE, "Threads in the I/O pool."},
    [IO_THREADS_PROCESSING] = {"IO Threads Processing", TACHO_BUSY,
                               "The mean number of I/O threads that were handling an event. Near "
                               "IO Threads Active, the pool is saturated."},
    [IO_EVENTS] = {"IO Thread Events", TACHO_RATE,
                   "New clients, reads, finished writes and replies from the business logic."},

    [LOGIC_QUEUE] = {"Business Logic Queue", TACHO_LEVEL,
                     "Messages that wait for a business logic thread."},
    [LOGIC_THREADS_ACTIVE] = {"Business Logic Threads Active", TACHO_GAUGE,
                              "Threads in the business logic pool, which follows its load."},
    [LOGIC_THREADS_PROCESSING] = {"Business Logic Threads Processing", TACHO_BUSY,
                                  "The mean number of business logic threads that were working "
                                  "on a message."},
    [LOGIC_EVENTS] = {"Business Logic Thread Events", TACHO_RATE,
                      "Messages that the business logic pool has taken up."},
};
