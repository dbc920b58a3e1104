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

static bool parse(struct text text, uint64_t min_port, struct address *address, struct error *err)
{
    size_t colon = text_find_last(text, ':');
    bool is_bare = colon == text.size;
    struct text host = text_head(text, colon);
    uint64_t port;

    if (!text_to_u64(is_bare ? text : text_skip(text, colon + 1), &port) || port < min_port ||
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

bool address_parse(struct text text, struct address *address, struct error *err)
{
    return parse(text, 1, address, err);
}

bool address_parse_any_port(struct text text, struct address *address, struct error *err)
{
    return parse(text, 0, address, err);
}

static bool is_ipv6(const struct address *address)
{
    return address->socket.any.sa_family == AF_INET6;
}

int address_port(const struct address *address)
{
    return ntohs(is_ipv6(address) ? address->socket.v6.sin6_port : address->socket.v4.sin_port);
}

bool address_is_loopback(const struct address *address)
{
    enum { LOOPBACK_NETWORK = 127 };

    return is_ipv6(address) ? IN6_IS_ADDR_LOOPBACK(&address->socket.v6.sin6_addr)
                            : ntohl(address->socket.v4.sin_addr.s_addr) >> 24 == LOOPBACK_NETWORK;
}

void address_add_url(struct buffer *url, const struct address *address, int port)
{
    struct text text = text_from(address->text);
    struct text host = text_head(text, text_find_last(text, ':'));

    if (text_is(host, "0.0.0.0"))
        host = TEXT_OF("127.0.0.1");
    else if (text_is(host, "[::]"))
        host = TEXT_OF("[::1]");
    buffer_add_format(url, "http://%.*s:%d/", TEXT_ARGS(host), port);
}
