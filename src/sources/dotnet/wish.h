/* The events that one session should bring. Start as `{0}`, which is none. */
#pragma once
#include "formats/dotnet_ipc.h"

struct dotnet_wish {
    uint64_t key; /* the same for the same providers, and 0 for none */
    /* If not 0, events that have begun to come will go on coming this often. */
    uint64_t heartbeat_ms;
    bool names_client; /* the arguments get a ClientId, which is new at every start */
    bool reads_meters; /* so it must not end at just any time: see session.h */

    /* Private. */
    struct wished_provider *providers;
    size_t count;
    size_t capacity;
};

/* It is none afterwards. */
void dotnet_wish_release(struct dotnet_wish *wish);
/* Copies the texts; the event ids are borrowed. A provider that is there already stays as it is. */
void dotnet_wish_add(struct dotnet_wish *wish, struct dotnet_ipc_provider provider);
/* Writes the request that starts it. */
void dotnet_wish_ask(const struct dotnet_wish *wish, enum dotnet_ipc_start form, const char *client,
                     struct buffer *request);
