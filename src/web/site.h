/* The web server as one of the agent's outputs: it is given rounds, serves the latest as /metrics,
 * and has the page and its API. */
#pragma once
#include "agent/plan.h"
#include "web/address.h"
#include "web/archive_file.h"
#include "web/gate.h"

/* The `read_server` of a plan_request. */
bool site_read(struct settings *settings, const struct serving *serving, struct sink_plan *plan);

/* For `tacho view`, which has no /metrics. */
struct viewing {
    struct address address; /* its port may be 0 */
    struct gate_token token;
    struct gate_token ticket;        /* see gate_redeems */
    const struct archive_file *file; /* NULL for this machine; else it needs no rounds */
    /* Once it listens, with an address that ends in a slash. */
    void (*on_serving)(const struct viewing *viewing, const char *url, struct log *log);
};

/* The viewing must outlive the site. False, with a mistake, when out of memory. */
bool site_plan_view(struct settings *settings, const struct viewing *viewing,
                    struct sink_plan *plan);
