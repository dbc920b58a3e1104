/* The head of an HTTP request, read as its bytes arrive. */
#pragma once
#include "base/buffer.h"

#include <http_parser.h>

enum { REQUEST_MAX_BYTES = 16 << 10 };

enum request_state { REQUEST_PARTIAL, REQUEST_WHOLE, REQUEST_MALFORMED, REQUEST_TOO_LARGE };

/* Start as `{0}`, with request_begin. */
struct request {
    /* Once it is whole. */
    const char *method;
    struct text path; /* without the query, and not decoded */
    bool wants_more;  /* the connection may serve another request */

    /* Private. */
    http_parser parser;
    struct buffer texts; /* the target, then each header's name and value, with a NUL between */
    size_t size;
    bool is_in_name;
    bool is_whole;
};

/* Forgets the former request, and keeps its memory. */
void request_begin(struct request *request);
void request_release(struct request *request);

/* The bytes must not be empty. No route takes a body, and requests are not pipelined: after a
 * head that either follows, the connection serves no more. */
enum request_state request_read(struct request *request, struct text bytes);

/* How much the client likes a choice, by a header that lists them with `q` weights: from 0 to
 * 1000, or -1 if it is not listed. Letter case and other parameters do not count. */
int request_weight(const struct request *request, const char *header, const char *choice);
