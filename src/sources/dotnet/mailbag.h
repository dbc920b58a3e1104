/* Copies of events, on their way from one thread to another. Start as `{0}`. */
#pragma once
#include "base/buffer.h"
#include "model/event.h"

enum { MAILBAG_SIZE = 16 << 20 }; /* of which only what is used takes memory */

struct mailbag {
    uint64_t lost; /* for lack of room, and whatever its owner adds */

    /* Private. */
    struct buffer room;
    bool has_overflowed;
};

/* Of limits that were passed, each once. Start it with its log. */
struct mailbag_warnings {
    struct log *log;
    bool has_told_of_cut, has_told_of_overflow;
};

void mailbag_release(struct mailbag *bag);

void mailbag_add(struct mailbag *bag, const struct event *event);
/* Tells of its events and of those lost, and is empty afterwards. */
void mailbag_deliver(struct mailbag *bag, const struct event_handler *handler,
                     struct mailbag_warnings *warnings);
