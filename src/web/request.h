/* An HTTP request, read as its bytes arrive: its head, and its body only if that is asked for. */
#pragma once
#include "base/buffer.h"

#include <http_parser.h>

enum { REQUEST_MAX_BYTES = 16 << 10 /* of a head */, REQUEST_MAX_BODY_BYTES = 64 << 10 };

enum request_state {
    REQUEST_PARTIAL,
    REQUEST_WHOLE,
    REQUEST_MALFORMED,
    REQUEST_TOO_LARGE,
    REQUEST_BODY_TOO_LARGE
};

/* Start as `{0}`, with request_begin. */
struct request {
    /* Once it is whole. */
    const char *method;
    struct text path;  /* without the query, and not decoded */
    struct text query; /* likewise */
    bool has_unread_body;
    struct buffer body;
    bool wants_more; /* the connection may serve another request */

    /* Private. */
    http_parser parser;
    struct buffer texts; /* the target, then each header's name and value, with a NUL between */
    struct text rest;    /* of the last bytes */
    size_t size;
    bool is_in_name;
    bool is_whole;
};

/* Forgets the former request, and keeps its memory. */
void request_begin(struct request *request);
void request_release(struct request *request);

/* The bytes must not be empty. Requests are not pipelined: after one that another follows, or
 * whose body is not read, the connection serves no more. */
enum request_state request_read(struct request *request, struct text bytes);
/* Goes on to an unread body, while the last bytes are still there. request_read takes the rest. */
enum request_state request_continue(struct request *request);

/* The first of that name, in any letter case. Empty if there is none. */
struct text request_header(const struct request *request, const char *name);
/* Takes from a copy of a query the next parameter of that name, and adds its value, decoded. The
 * buffer fails for a wrong escape. */
bool request_next_parameter(struct text *query, const char *name, struct buffer *value);

/* How much the client likes a choice, by a header that lists them with `q` weights: from 0 to
 * 1000, or -1 if it is not listed. Letter case and other parameters do not count. */
int request_weight(const struct request *request, const char *header, const char *choice);
bool request_accepts_gzip(const struct request *request);
