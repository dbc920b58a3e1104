/* One stream of events from one runtime, which is started, stopped and started again until it is
 * what is wished for. All is under the drainer's lock.
 *
 * A runtime ends a session of meters by waiting, with the lock of all EventSources, for the thread
 * that reads the instruments. If that thread then wants the lock, as its first reading is apt to,
 * both hang for good. Closing the connection is worse than stopping, for a runtime notices that at
 * its next write, which is when a reading begins. So such a session is stopped only between two
 * readings, and no deadline closes it. */
#pragma once
#include "formats/nettrace.h"
#include "os/clock.h"
#include "sources/dotnet/exchange.h"
#include "sources/dotnet/wish.h"

/* Its calls come on the draining thread. */
struct dotnet_listener {
    void (*on_event)(void *context, const struct nettrace_event *event);
    void (*on_lost)(void *context, uint64_t count);
    /* A stream has begun, or is over. May be NULL. */
    void (*on_change)(void *context, size_t session, bool is_running);
    void *context;
};

/* What the sessions of one process share. */
struct dotnet_port {
    struct exchange_line line;
    enum dotnet_ipc_start form; /* the newest that the runtime has not refused */
    struct dotnet_listener listener;
    bool is_closing; /* its connections are about to be cut off */
};

/* Pauses that double after each failure. */
struct dotnet_backoff {
    unsigned failures;
    uint64_t until_ms;
};

void dotnet_back_off(struct dotnet_backoff *backoff, uint64_t now_ms);

enum dotnet_session_state { DOTNET_IDLE, DOTNET_STARTING, DOTNET_RUNNING, DOTNET_STOPPING };

/* Start one with its port and its number. */
struct dotnet_session {
    struct dotnet_port *port;
    size_t number;
    struct dotnet_wish wish; /* the owner's to change, and to release */
    enum dotnet_session_state state;
    char client[32]; /* see dotnet_wish.names_client */
    uint64_t events; /* since it last started */
    struct dotnet_backoff backoff;

    /* Private. */
    uint64_t key; /* of the wish that it was started for */
    enum dotnet_ipc_start form;
    uint64_t id;
    struct exchange *stream, *stop;
    struct nettrace *reader; /* NULL once the stream is damaged */
    struct clock_pair started;
    uint64_t heard_ms;
    uint64_t stop_by_ms;
    uint64_t granted_ms;
    struct dotnet_readings {
        bool are_on;
        bool is_past_first; /* and no other has been seen to begin */
        uint64_t pause_until_ms;
    } readings; /* of meters */
    bool holds_events;
    bool has_trouble;
    struct error trouble;
};

/* Whether a step would do something for it, though nothing has happened on its connection. */
bool dotnet_session_has_work(const struct dotnet_session *session, uint64_t now_ms);
/* These two are for the draining thread. Dropping closes its connections without a word. */
void dotnet_session_step(struct dotnet_session *session, struct drainer_turn *turn);
void dotnet_session_drop(struct dotnet_session *session);

/* Why it last failed, or NULL. That is given once more after it has recovered. */
const struct error *dotnet_session_trouble(struct dotnet_session *session);
