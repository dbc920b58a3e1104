/* An output's URL: scheme[://[user:password@]host[:port][/path][?key=value&…]].
 *
 * In a URL of HTTP (http, https, NAME+http, NAME+https) the query is the receiver's, and the
 * options follow a #. */
#pragma once
#include "base/error.h"
#include "config/settings.h"

enum { URL_MAX_HOST = 253 };

struct url {
    struct text scheme;
    struct text host; /* an IPv6 address without its brackets; empty if there is only a scheme */
    uint16_t port;    /* 0 when it gives none */
    struct text path;
    struct text query; /* empty unless it is a URL of HTTP */
    struct text options;
    struct text user; /* with its password, and still encoded */
    bool has_user;
    bool is_http;
    bool is_secure;
};

/* The parts point into the text. The error never shows what could be a user or a password. */
bool url_parse(struct text text, struct url *url, struct error *err);

/* Adds scheme://host:port. */
void url_add_address(struct buffer *buffer, const struct url *url);

/* Adds the text percent-decoded. False for a wrong escape, and for %00. */
bool url_add_decoded(struct buffer *buffer, struct text text);

/* Adds the options to the map, percent-decoded. False after a mistake. */
bool url_read_options(const struct url *url, struct settings *settings, struct setting *map,
                      struct origin origin);

/* --- For URLs of HTTP ----------------------------------------------------------------------- */

/* Its port, or else that of its scheme. */
uint16_t url_http_port(const struct url *url);
/* Adds what a request names: /path?query. */
void url_add_target(struct buffer *buffer, const struct url *url);
/* Whether it is all visible ASCII, as what goes into a request must be. */
bool url_is_encoded(struct text text);
