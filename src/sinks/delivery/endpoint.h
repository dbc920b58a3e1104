/* Where an output posts, and as whom. */
#pragma once
#include "os/http_client.h"

enum {
    ENDPOINT_MAX_HEADERS = 32,
    ENDPOINT_MAX_SECRET = 16 << 10,
    ENDPOINT_MAX_HEADER_BYTES = 60 << 10 /* of all together */
};

/* At most one of the two is set. */
struct secret {
    const char *text;
    const char *file; /* read for each post, so that it can be replaced */
};

struct endpoint {
    const char *origin; /* https://host:443 */
    const char *target; /* the path and the query */
    const char *user;   /* for basic authentication, or NULL */
    struct secret password;
    struct secret token; /* for bearer authentication */
    struct endpoint_header {
        const char *name;
        struct secret value;
    } headers[ENDPOINT_MAX_HEADERS];
    size_t header_count;
    struct http_client_options client;
};

/* A copy that owns its strings, in one block for the caller to free. NULL when out of memory. */
struct endpoint *endpoint_copy(const struct endpoint *endpoint);

/* Adds the authentication and the other headers as lines, and to `secrets` all of the endpoint that
 * must stay out of a log. It reads files, so it is for a worker. */
bool endpoint_add_headers(const struct endpoint *endpoint, struct buffer *headers,
                          struct buffer *secrets, struct error *err);

/* Whether it is one line, not empty and within ENDPOINT_MAX_SECRET. */
bool endpoint_value_is_valid(struct text value);
/* Adds the secret, from a file without the white space around it. The error does not show it. */
bool secret_read(struct secret secret, struct buffer *value, struct error *err);
