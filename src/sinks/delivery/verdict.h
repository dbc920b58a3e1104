/* What a protocol over HTTP tells the courier: how to post its batches, and what a reply means. */
#pragma once
#include "os/http_client.h"

enum verdict_kind {
    VERDICT_DELIVERED, /* all of it, but for what the counts say */
    VERDICT_RETRY,     /* none of it: post it again, after Retry-After or a pause */
    VERDICT_REFUSED,   /* none of it, and never again */
};

struct verdict {
    enum verdict_kind kind;
    /* Of a delivery in part. The courier cuts both down to what was posted. */
    uint64_t values_refused;
    uint64_t values_again; /* those that were added to `again` */
    /* Of a retry: the protocol wants a long pause, unless Retry-After is given. */
    bool is_throttled;
};

/* One post and its reply. */
struct hearing {
    const struct http_reply *reply; /* never a redirect */
    struct bytes body;              /* as it was before compression */
    struct buffer *again;           /* empty; takes the part of the body to post again */
    /* Empty; takes the receiver's own words, any bytes, where the reply's body as it is would not
     * do for the log. With a whole delivery, they are logged as a warning. */
    struct buffer *remark;
};

/* Both functions run on a worker. */
struct posting_rules {
    const char *headers; /* "Name: value\r\n" for each; the courier adds User-Agent */
    /* Batches that are waiting are put end to end in one body, up to this many bytes. */
    size_t max_joined_size;
    /* Adds the body as it is posted. NULL to post it as it is. */
    void (*compress)(struct buffer *packed, struct bytes body);
    /* Not called when no status came: that is always tried again. */
    struct verdict (*judge)(const struct hearing *hearing);
};
