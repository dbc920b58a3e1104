/* What a route answers. All of it belongs to the server's thread. */
#pragma once
#include "base/buffer.h"

/* Bytes that many responses can share, so that a client costs no copy of its own. It must not
 * change while it has more than one holder. */
struct body {
    struct buffer bytes;
    size_t holders;
    size_t senders; /* private: those of the holders that are connections */
};

/* Empty and held once; NULL when out of memory. */
struct body *body_new(size_t max_bytes);
struct body *body_hold(struct body *body);
/* The last release frees it. Accepts NULL. */
void body_release(struct body *body);

enum status {
    STATUS_CONTINUE = 100, /* no answer yet: read the body, and ask again */
    STATUS_OK = 200,
    STATUS_SEE_OTHER = 303,
    STATUS_BAD_REQUEST = 400,
    STATUS_UNAUTHORIZED = 401,
    STATUS_FORBIDDEN = 403,
    STATUS_NOT_FOUND = 404,
    STATUS_METHOD_NOT_ALLOWED = 405,
    STATUS_BODY_TOO_LARGE = 413,
    STATUS_TOO_MUCH = 422,
    STATUS_HEAD_TOO_LARGE = 431,
    STATUS_FAILED = 500,
    STATUS_UNAVAILABLE = 503,
};

struct response {
    enum status status;
    const char *message; /* a text that never changes; or else: */
    struct body *body;   /* borrowed */
    const char *type;    /* NULL for plain text */
    bool is_gzipped;
    const char *headers;   /* any others, each ended by \r\n; or NULL */
    struct dialog *dialog; /* in place of all that, one that the answer will come through */
};

#define RESPONSE_JSON "application/json"
/* The message is a literal that JSON need not escape. */
#define RESPONSE_ERROR(status, message)                                       \
    ((struct response){status, "{\"error\":{\"message\":\"" message "\"}}\n", \
                       .type = RESPONSE_JSON})

/* The body, or the message. */
struct text response_content(const struct response *response);
/* Adds the status line, the headers and the empty line. */
void response_add_head(struct buffer *head, const struct response *response, bool is_last);
/* Likewise for a stream of events, which ends with its connection. */
void response_add_stream_head(struct buffer *head);
