/* The courier's blocking half: compresses a body, posts it, follows redirects within the origin and
 * has the reply judged. It belongs to one thread at a time. */
#pragma once
#include "sinks/delivery/endpoint.h"
#include "sinks/delivery/verdict.h"

enum { POSTER_MAX_REPLY = 256 << 10, POSTER_MAX_REDIRECTS = 5 };

struct receipt {
    struct verdict verdict;
    bool may_be_stored; /* even if it is refused: the status finds no fault with the request */
    size_t bytes_posted;
    uint64_t pause_ms;  /* what the receiver asked for, or 0 */
    struct error cause; /* empty if there is nothing to say; it holds no secret */
};

struct poster;

/* Copies the endpoint, and does not block. NULL when out of memory. */
struct poster *poster_new(const struct endpoint *endpoint, const struct posting_rules *rules);
void poster_free(struct poster *poster);
/* One more secret to keep out of causes. */
void poster_hide(struct poster *poster, struct text secret);

/* If the verdict has values to post again, they are all that is left in the body. */
void poster_post(struct poster *poster, struct buffer *body, struct receipt *receipt);
/* Any thread. The post under way fails at once, and so do all later ones. */
void poster_cancel(struct poster *poster);
