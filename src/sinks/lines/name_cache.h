/* Each series' encoded name, made once, and the guard against two series with one name.
 *
 * In a round a name belongs to one series: the one that had it before, unless that was due and is
 * missing; else the first to ask. Memory follows the most series that there were at one time. */
#pragma once
#include "base/log.h"
#include "sinks/lines/protocol.h"

enum {
    NAME_MAX_SIZE = 8000, /* bytes of head and tail: receivers read 8192 at a time */
};

struct line_name {
    struct text head;
    struct text tail;
    bool ends_in_time;
};

struct name_cache;

/* Borrows all four. The subject starts its messages. NULL when out of memory. */
struct name_cache *name_cache_new(const struct line_protocol *protocol,
                                  const struct line_options *options, struct log *log,
                                  const char *subject);
void name_cache_free(struct name_cache *cache);

/* The round is borrowed for the calls that follow, which are about its series. */
void name_cache_begin(struct name_cache *cache, const struct round *round);
/* The name is valid for the round. False, and logged once, if the series cannot have one. */
bool name_cache_find(struct name_cache *cache, const struct series *series, struct line_name *name);
