/* Where to listen: ADDR:PORT, [IPv6]:PORT, :PORT for every IPv4 address, or PORT for loopback. */
#pragma once
#include "base/error.h"
#include "base/text.h"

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
