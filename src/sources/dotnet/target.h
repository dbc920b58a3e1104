/* One .NET process: who it is, and its sessions. All is under the drainer's lock. */
#pragma once
#include "sources/dotnet/session.h"

#include <inttypes.h>

enum { DOTNET_SESSIONS = 3, DOTNET_MAX_NAME = 255 };

/* For messages: a format that takes its name and its pid. */
#define DOTNET_SUBJECT ".NET application %.150s (pid %" PRIu32 ")"

enum dotnet_reach {
    DOTNET_UNASKED,     /* its port has yet to be found */
    DOTNET_ASKING,      /* who it is */
    DOTNET_REACHED,     /* only then do its sessions start */
    DOTNET_UNREACHABLE, /* `trouble` says why; it is tried again */
};

struct dotnet_target {
    struct dotnet_port port;
    enum dotnet_reach reach;
    struct error trouble;
    struct dotnet_backoff backoff;  /* of reaching it */
    char name[DOTNET_MAX_NAME + 1]; /* its entry assembly, or a guess until it is reached */
    char version[32];               /* of its runtime; empty before .NET 6 */
    struct dotnet_session sessions[DOTNET_SESSIONS];
    struct dotnet_usage usage; /* not under the lock: the thread has no use for it */
    bool has_ended;
    bool is_leaving; /* all its events have been told, and the next scan drops it */

    /* Private. */
    struct exchange *question;
};

/* Takes the process, and can block. NULL when out of memory. */
struct dotnet_target *dotnet_target_new(struct drainer *drainer, struct dotnet_process *process);
/* It must not be busy. */
void dotnet_target_free(struct dotnet_target *target);

/* Whether it has been reached, or found not to be reachable, at least once. */
bool dotnet_target_is_settled(const struct dotnet_target *target);
/* Whether it has a connection open. */
bool dotnet_target_is_busy(const struct dotnet_target *target);
bool dotnet_target_has_work(const struct dotnet_target *target, uint64_t now_ms);
void dotnet_target_give_up(struct dotnet_target *target, const struct error *cause);
void dotnet_target_wish_nothing(struct dotnet_target *target);
/* 0 if unknown. */
unsigned dotnet_target_major_version(const struct dotnet_target *target);

/* These two are for the draining thread. */
void dotnet_target_step(struct dotnet_target *target, struct drainer_turn *turn);
void dotnet_target_drop(struct dotnet_target *target);
