/* A synthetic object: one whose counters are a query over events. */
#pragma once
#include "config/settings.h"
#include "query/query.h"
#include "sources/events/event_stream.h"

enum {
    SYNTHETIC_MAX_OBJECTS = 64,
    SYNTHETIC_DEFAULT_INSTANCES = 1000,
    SYNTHETIC_MAX_INSTANCES = 100000,
};

struct synthetic {
    const char *object;
    const char *help;
    const char *query;
    uint64_t max_instances;
    const char *from;            /* a file of events; NULL for this machine's */
    struct event_request events; /* but for the scan, which the query gives */
    const struct synthetic *next;
};

/* The objects that are built in. Every list of objects ends with them. */
extern const struct synthetic synthetic_built_in;

/* Checks the items of `synthetic`, and gives them as a list that lives as long as the settings.
 * Those with mistakes are left out. With is_from_file, an item need not name its events. */
const struct synthetic *synthetic_read(struct settings *settings, const struct setting *first,
                                       bool is_from_file);
/* Copies one object, without its list, into the settings' memory. False when out of memory. */
bool synthetic_copy(struct settings *settings, const struct synthetic *synthetic,
                    struct synthetic *copy);
/* Whether two lists say the same. */
bool synthetic_equal(const struct synthetic *a, const struct synthetic *b);

/* Fails if the query is wrong, or gives no counters. */
struct query *synthetic_compile(const struct synthetic *synthetic, struct query_error *err);
