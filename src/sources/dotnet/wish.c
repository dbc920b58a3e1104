#include "sources/dotnet/wish.h"

#include "base/array.h"
#include "base/hash.h"

#include <stdlib.h>

/* The most that a runtime keeps for us between two of its writes. It takes only what it needs. */
enum { BUFFER_MB = 16 };

/* So many never fit in a request, which then fails with its own limit. */
enum { MAX_PROVIDERS = DOTNET_IPC_MAX_SIZE / 16 };

struct wished_provider {
    struct dotnet_ipc_provider provider;
    char *name, *arguments;
};

void dotnet_wish_release(struct dotnet_wish *wish)
{
    for (size_t i = 0; i < wish->count; i++) {
        free(wish->providers[i].name);
        free(wish->providers[i].arguments);
    }
    free(wish->providers);
    *wish = (struct dotnet_wish){0};
}

void dotnet_wish_add(struct dotnet_wish *wish, struct dotnet_ipc_provider provider)
{
    for (size_t i = 0; i < wish->count; i++) {
        if (text_equal(wish->providers[i].provider.name, provider.name))
            return;
    }

    struct wished_provider copy = {provider, text_duplicate(provider.name),
                                   text_duplicate(provider.arguments)};
    if (!copy.name || !copy.arguments || wish->count == MAX_PROVIDERS ||
        !ARRAY_RESERVE(wish->providers, wish->capacity, wish->count + 1)) {
        free(copy.name);
        free(copy.arguments);
        return;
    }
    copy.provider.name.data = copy.name;
    copy.provider.arguments.data = copy.arguments;
    wish->providers[wish->count++] = copy;
    wish->key = hash_pair(hash_pair(wish->key, hash_pair(provider.keywords, provider.level)),
                          hash_pair(hash_text(provider.name), hash_text(provider.arguments))) |
                1;
}

void dotnet_wish_ask(const struct dotnet_wish *wish, enum dotnet_ipc_start form, const char *client,
                     struct buffer *request)
{
    struct buffer arguments = {.limit = DOTNET_IPC_MAX_SIZE};

    dotnet_ipc_ask_start(request, form, BUFFER_MB, (uint32_t)wish->count);
    for (size_t i = 0; i < wish->count; i++) {
        struct dotnet_ipc_provider provider = wish->providers[i].provider;

        buffer_truncate(&arguments, 0);
        buffer_add(&arguments, provider.arguments);
        if (wish->names_client)
            buffer_add_format(&arguments, ";ClientId=%s", client);
        provider.arguments = buffer_text(&arguments);
        dotnet_ipc_add_provider(request, form, &provider);
        request->failed |= arguments.failed;
    }
    buffer_release(&arguments);
}
