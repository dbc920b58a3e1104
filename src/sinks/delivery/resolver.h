/* Looks up one host's addresses on a worker, as often as it is asked. Loop thread only. */
#pragma once
#include "os/workers.h"

enum { RESOLVER_MAX_ADDRESSES = 8 }; /* of each family; more are not tried */

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

/* IPv4 comes first: most receivers listen only there, and over UDP a refusal can go unseen. */
struct addresses {
    union address items[2 * RESOLVER_MAX_ADDRESSES];
    size_t count;
    bool is_cut; /* the host has more */
};

/* True if the host is an address already, and needs no resolver. */
bool addresses_parse(struct addresses *addresses, const char *host, uint16_t port);
/* Its position, or addresses->count when it is not among them. */
size_t addresses_find(const struct addresses *addresses, const union address *address);

/* `found` is NULL after a failure, which err describes. */
typedef void resolver_answer(void *context, const struct addresses *found, const struct error *err);

struct resolver;

/* Copies the host. NULL when out of memory. */
struct resolver *resolver_new(struct workers *workers, const char *host, uint16_t port,
                              resolver_answer *answer, void *context);
/* No answer comes after this. A lookup that is under way frees the memory when it ends. */
void resolver_free(struct resolver *resolver);

/* Starts a lookup, unless one is under way. */
void resolver_ask(struct resolver *resolver);
