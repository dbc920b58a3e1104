#include "web/address.h"

#include <stdio.h>

enum { MAX_HOST_BYTES = 64, SHOWN_BYTES = 80 };

static bool parse_host(struct text host, int port, struct address *address)
{
    char name[MAX_HOST_BYTES + 1];
    bool is_v6 = text_strip_prefix(&host, "[");

    if (host.size > MAX_HOST_BYTES || (is_v6 && !text_strip_suffix(&host, "]")))
        return false;
    snprintf(name, sizeof name, "%.*s", TEXT_ARGS(host));
    snprintf(address->text, sizeof address->text, is_v6 ? "[%s]:%d" : "%s:%d", name, port);
    return is_v6 ? uv_ip6_addr(name, port, &address->socket.v6) == 0
                 : uv_ip4_addr(name, port, &address->socket.v4) == 0;
}

bool address_parse(struct text text, struct address *address, struct error *err)
{
    size_t colon = text_find_last(text, ':');
    bool is_bare = colon == text.size;
    struct text host = text_head(text, colon);
    uint64_t port;

    if (!text_to_u64(is_bare ? text : text_skip(text, colon + 1), &port) || port == 0 ||
        port > UINT16_MAX)
        return error_set(err,
                         "expected a port from 1 to 65535, as in 9182, 0.0.0.0:9182 or "
                         "[::1]:9182, not '%.*s'",
                         TEXT_ARGS(text_head(text, SHOWN_BYTES)));
    if (is_bare || text_alike(host, TEXT_OF("localhost")))
        host = TEXT_OF("127.0.0.1");
    else if (host.size == 0)
        host = TEXT_OF("0.0.0.0");
    return parse_host(host, (int)port, address) ||
           error_set(err, "expected an IP address such as 0.0.0.0 or [::1], not '%.*s'",
                     TEXT_ARGS(text_head(host, SHOWN_BYTES)));
}
