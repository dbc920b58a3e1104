/* There is none here, so nothing but registry_open is ever reached. */
#include "sources/registry.h"

static bool refuse(struct error *err)
{
    return error_set(err, "live performance data blocks exist only on Windows");
}

struct registry *registry_open(struct error *err)
{
    refuse(err);
    return NULL;
}

void registry_close(struct registry *registry)
{
    (void)registry;
}

bool registry_query(struct registry *registry, const char *query, struct bytes *block,
                    struct error *err)
{
    (void)registry, (void)query, (void)block;
    return refuse(err);
}

bool registry_read_table(struct registry *registry, enum perf_table table, struct buffer *pairs,
                         struct error *err)
{
    (void)registry, (void)table, (void)pairs;
    return refuse(err);
}
