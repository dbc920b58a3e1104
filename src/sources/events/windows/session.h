/* tacho's one ETW session, which all the listeners of a process share. The first starts it, taking
 * over one that a crash left behind, and the last stops it. Any thread; every call can block. */
#pragma once
#include "sources/events/etw/record_queue.h"
#include "sources/events/etw/wish.h"

#define SESSION_NAME "tacho"

enum {
    SESSION_MAX_WISHES = 64, /* of one listener */
    SESSION_BUFFER_BYTES = 32 << 20,
};

/* Start one with its queue, and keep it in place until it leaves. */
struct listener {
    struct record_queue *queue; /* gets what it wishes for; a record's ticks are a FILETIME */
    /* A classic record does not say which provider wrote it, so it is all of them or none. */
    bool takes_classic;

    /* Private. */
    struct wish wishes[SESSION_MAX_WISHES];
    size_t wish_count;
    uint32_t events_lost, buffers_lost;
    struct listener *next;
};

/* Fails while another tacho has the session. */
bool session_join(struct listener *listener, struct error *err);
/* Accepts a listener that has not joined. */
void session_leave(struct listener *listener);

bool session_wish(struct listener *listener, struct wish wish, struct error *err);
/* Gives the events that Windows has lost since the last call, at least one for each whole buffer.
 * False once the session has ended. */
bool session_check(struct listener *listener, uint64_t *lost, struct error *err);

enum session_state { SESSION_ABSENT, SESSION_IN_USE, SESSION_LEFT_BEHIND };

/* Changes nothing. */
enum session_state session_state(void);
