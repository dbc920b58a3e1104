/* Both ends of some loopback connections, in one thread: what one end sends, the other reads at
 * once. So nothing is ever under way, and the totals are exact. */
#pragma once
#include "base/error.h"

#include <stdint.h>

enum { TRAFFIC_MAX_SOURCES = 250 };

struct traffic;

/* The sources have the address `first`, in 127.0.0.0/8 or ::1, and those after it. The server is
 * at 127.0.0.1 or ::1. NULL on failure. */
struct traffic *traffic_open(const char *first, struct error *err);
void traffic_close(struct traffic *traffic);

/* The source sends a message, and the server a reply. It connects if it has to. */
bool traffic_exchange(struct traffic *traffic, unsigned source, uint64_t size, uint64_t reply_size,
                      struct error *err);
void traffic_hang_up(struct traffic *traffic, unsigned source);

/* For each address, the bytes that this machine has received from it and sent to it. */
void traffic_print_totals(const struct traffic *traffic);
