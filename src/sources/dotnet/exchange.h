/* One connection to a runtime's diagnostic port: a request, its reply, and perhaps a stream after
 * that. All is for the draining thread, with its lock. Whatever happens to it wakes the drainer. */
#pragma once
#include "base/bytes.h"
#include "sources/dotnet/drainer.h"
#include "sources/dotnet/process.h"

struct exchange;

/* The way to one process, which outlives its exchanges. */
struct exchange_line {
    struct drainer *drainer;
    struct dotnet_process *process;
    const struct exchange *asking; /* private: the last to connect, until it has its reply */
};

struct exchange_setup {
    struct exchange_line *line;
    uint64_t deadline_ms; /* for the reply */
    /* Is given what follows the reply. May be NULL. */
    void (*on_stream)(void *context, struct bytes bytes);
    void *context;
};

/* Takes the request's memory, and empties the buffer. NULL only when out of memory. */
struct exchange *exchange_new(const struct exchange_setup *setup, struct buffer *request);
/* Its connection is closed at once. Accepts NULL. */
void exchange_close(struct exchange *exchange);

enum exchange_state {
    EXCHANGE_WAITING,
    EXCHANGE_LATE, /* sent, and unanswered at the deadline, as err says; it can be waited for */
    EXCHANGE_GRANTED,
    EXCHANGE_UNKNOWN, /* the runtime is too old for the request */
    EXCHANGE_FAILED,  /* err says why */
};

/* Moves it on; NULL has failed. When it is granted, `body` is that of the reply. */
enum exchange_state exchange_step(struct exchange *exchange, struct drainer_turn *turn,
                                  struct cursor *body, struct error *err);
/* Whether the other end has closed it. */
bool exchange_has_ended(const struct exchange *exchange);
