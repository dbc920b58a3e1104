/* An output's URL: scheme[://[user:password@]host[:port][/path][?key=value&…]]. */
#pragma once
#include "base/error.h"
#include "config/settings.h"

enum { URL_MAX_HOST = 253 };

struct url {
    struct text scheme;
    struct text host; /* an IPv6 address without its brackets; empty if there is only a scheme */
    uint16_t port;    /* 0 when it gives none */
    struct text path;
    struct text query;
    bool has_user;
};

/* The parts point into the text. The error never shows what could be a user or a password. */
bool url_parse(struct text text, struct url *url, struct error *err);

/* Adds scheme://host:port. */
void url_add_address(struct buffer *buffer, const struct url *url);

/* Adds the query's options to the map, percent-decoded. False after a mistake. */
bool url_read_query(const struct url *url, struct settings *settings, struct setting *map,
                    struct origin origin);
