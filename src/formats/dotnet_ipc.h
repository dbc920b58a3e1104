/* The messages of a .NET runtime's diagnostic port. A connection carries one request and its reply,
 * and after the start of a session that session's nettrace stream. */
#pragma once
#include "base/buffer.h"
#include "base/bytes.h"

enum { DOTNET_IPC_HEADER_SIZE = 20, DOTNET_IPC_MAX_SIZE = UINT16_MAX };

#define DOTNET_IPC_UNKNOWN_COMMAND UINT32_C(0x80131385)

/* The ways to start a session, the newest first. A runtime refuses those that it is too old for. */
enum dotnet_ipc_start {
    DOTNET_IPC_FILTERED,  /* .NET 10: only the events that are listed */
    DOTNET_IPC_STACKLESS, /* .NET 9: without their stacks */
    DOTNET_IPC_PLAIN,
};

struct dotnet_ipc_provider {
    struct text name;
    uint64_t keywords;
    uint32_t level;
    struct text arguments;     /* key=value;key=value */
    const uint32_t *event_ids; /* with none, all are wanted */
    size_t event_id_count;
};

/* These write a request into an empty buffer. One that is too long fails it. */
void dotnet_ipc_ask_who(struct buffer *request);
void dotnet_ipc_ask_stop(struct buffer *request, uint64_t session);
/* The providers follow, as many as are announced here. No rundown is asked for. */
void dotnet_ipc_ask_start(struct buffer *request, enum dotnet_ipc_start form, uint32_t buffer_mb,
                          uint32_t provider_count);
void dotnet_ipc_add_provider(struct buffer *request, enum dotnet_ipc_start form,
                             const struct dotnet_ipc_provider *provider);

/* The size of the whole reply that has this header; 0 if it is none. */
size_t dotnet_ipc_reply_size(struct bytes header);
/* 0 if the request was granted, and then `body` is set; else the runtime's HRESULT. */
uint32_t dotnet_ipc_read_reply(struct bytes reply, struct cursor *body);
/* Adds what the answer to dotnet_ipc_ask_who says. Either may be empty. */
void dotnet_ipc_read_who(struct cursor *body, struct buffer *assembly, struct buffer *version);
