/* What a kind of output gives the list of schemes in sink.c. */
#pragma once
#include "sinks/sink.h"
#include "sinks/url.h"

/* One item of `send`, taken apart. */
struct destination {
    struct url url;
    struct origin origin;
    const struct setting *options; /* a map: the item's keys, and then the URL's */
};

struct scheme {
    const char *name;
    /* Fills the plan but for its entry. False, with the mistakes recorded, when it is wrong. */
    bool (*read)(const void *protocol, struct settings *settings,
                 const struct destination *destination, struct sink_plan *plan);
    const void *protocol; /* for `read`, which may serve several schemes */
};
