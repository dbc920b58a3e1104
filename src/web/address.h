/* Where to listen: ADDR:PORT, [IPv6]:PORT, :PORT for every IPv4 address, or PORT for loopback. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

#include <uv.h>

struct address {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } socket;
    char text[96]; /* in full: 127.0.0.1:9182 */
};

/* Resolves no name, but knows `localhost`. The error shows the text, and what would be right. */
bool address_parse(struct text text, struct address *address, struct error *err);
/* Likewise, but the port may be 0, for any that is free. */
bool address_parse_any_port(struct text text, struct address *address, struct error *err);

int address_port(const struct address *address);
bool address_is_loopback(const struct address *address);
/* Adds where a browser on this machine finds that port of the address: http://127.0.0.1:9182/ */
void address_add_url(struct buffer *url, const struct address *address, int port);
