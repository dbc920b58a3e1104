/* Real traffic on loopback, and a live stream that watches it. The rest of the machine's is seen
 * too, so each watch has addresses of its own, and counts only those. */
#pragma once
#include "sources/events/linux/live_tcp.h"
#include "support/unit.h"

#include <netinet/in.h>

enum { MILLISECOND_NS = 1000000, PATIENCE_MS = 30000, WINDOWS = 1024 };
enum { ALL_COLUMNS = (1 << TCP_COLUMNS) - 1 };

/* A stream, and what it has told of one peer. */
struct watch {
    struct event_request request;
    struct unit_log said;
    void *stream;
    struct in6_addr peer;
    uint16_t local_port; /* if not 0, only this port's transfers count */
    uint64_t received, sent, calls, rows, lost, late;
    uint64_t bytes_in_window[WINDOWS];
    int64_t progress_ns;
    struct transfer last;
    char process[32];
};

/* The ends of a connection. The server's has the watched peer for its remote address. */
struct pair {
    int client, server;
};

void open_watch(struct watch *watch, struct scan scan);
void pump(struct watch *watch);
/* Until it says that all so far has been told. */
void catch_up(struct watch *watch);
void expect_and_close(struct watch *watch, uint64_t received, uint64_t sent);

struct in6_addr server_address(struct in6_addr peer);
int bound_socket(int family, int type, struct in6_addr address);
void connect_to(int client, int server);
uint16_t port_of(int handle);
struct pair connect_pair(const struct watch *watch, int family);
void close_pair(struct pair pair);
void put(int to, size_t size);
void take(int from, size_t size, int flags);
void exchange(struct pair pair, size_t size, size_t reply_size);
/* Each ends in a reset, since so many that linger would use up the machine's ports. */
void make_short_connections(const struct watch *watch, int count);
/* The server receives 700 bytes and sends 3700, and none of them passes through this process. */
void move_without_copying(const struct watch *watch);
