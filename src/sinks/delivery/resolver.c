#include "sinks/delivery/resolver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct resolver {
    struct workers *workers;
    struct job job;
    bool is_asking;
    resolver_answer *answer; /* NULL once the owner has gone */
    void *context;

    /* The worker's, while it is asking. */
    struct addresses found;
    struct error failure;
    char port[sizeof "65535"];
    char host[];
};

bool addresses_parse(struct addresses *addresses, const char *host, uint16_t port)
{
    union address *address = &addresses->items[0];

    addresses->count =
        uv_ip4_addr(host, port, &address->v4) == 0 || uv_ip6_addr(host, port, &address->v6) == 0;
    return addresses->count > 0;
}

static bool is_same(const union address *a, const union address *b)
{
    if (a->any.sa_family != b->any.sa_family)
        return false;
    if (a->any.sa_family == AF_INET)
        return a->v4.sin_addr.s_addr == b->v4.sin_addr.s_addr;
    return memcmp(a->v6.sin6_addr.s6_addr, b->v6.sin6_addr.s6_addr, sizeof(struct in6_addr)) == 0;
}

size_t addresses_find(const struct addresses *addresses, const union address *address)
{
    size_t position = 0;

    while (position < addresses->count && !is_same(&addresses->items[position], address))
        position++;
    return position;
}

static void add_family(struct addresses *addresses, const struct addrinfo *list, int family)
{
    size_t limit = addresses->count + RESOLVER_MAX_ADDRESSES;

    for (; list; list = list->ai_next) {
        union address address = {0};

        if (list->ai_family != family || list->ai_addrlen > sizeof address)
            continue;
        memcpy(&address, list->ai_addr, list->ai_addrlen);
        if (addresses_find(addresses, &address) < addresses->count)
            continue;
        if (addresses->count == limit)
            addresses->is_cut = true;
        else
            addresses->items[addresses->count++] = address;
    }
}

/* Not uv_getaddrinfo: its pool starts four threads, and a lookup that hangs there holds up the
 * program's exit. */
static void look_up(void *context)
{
    struct resolver *self = context;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *list = NULL;
    int code = getaddrinfo(self->host, self->port, &hints, &list);

    self->found = (struct addresses){0};
    if (code == 0) {
        add_family(&self->found, list, AF_INET);
        add_family(&self->found, list, AF_INET6);
        freeaddrinfo(list);
    }
    if (self->found.count == 0)
        error_format(&self->failure, "cannot resolve %s: %s", self->host,
                     code == EAI_AGAIN                 ? "no answer from a name server"
                     : code == 0 || code == EAI_NONAME ? "no such host"
                                                       : "the lookup gave no address");
}

static void on_looked_up(void *context)
{
    struct resolver *self = context;

    self->is_asking = false;
    if (self->answer)
        self->answer(self->context, self->found.count > 0 ? &self->found : NULL, &self->failure);
    else
        free(self);
}

struct resolver *resolver_new(struct workers *workers, const char *host, uint16_t port,
                              resolver_answer *answer, void *context)
{
    size_t host_size = strlen(host) + 1;
    struct resolver *self = malloc(sizeof *self + host_size);

    if (!self)
        return NULL;
    *self = (struct resolver){workers, {look_up, on_looked_up, self}, false, answer, context};
    snprintf(self->port, sizeof self->port, "%u", port);
    memcpy(self->host, host, host_size);
    return self;
}

void resolver_free(struct resolver *resolver)
{
    if (resolver && resolver->is_asking)
        resolver->answer = NULL;
    else
        free(resolver);
}

void resolver_ask(struct resolver *resolver)
{
    if (resolver->is_asking)
        return;
    resolver->is_asking = true;
    workers_submit(resolver->workers, &resolver->job);
}
