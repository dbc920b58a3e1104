/* What the server answers, and to whom: /metrics and /healthz, the page, and the API. */
#pragma once
#include "web/api.h"
#include "web/gate.h"
#include "web/scrapes.h"

/* Fill in the first part, which is borrowed, and leave the rest 0. */
struct router {
    struct gate *gate;
    struct api *api;
    struct scrapes *scrapes; /* NULL under `view`, where nothing is open */
    struct gzip *gzip;       /* or NULL */

    /* Private. Made when they are first asked for. */
    struct body *page;
    struct body *gzipped_page;
    struct buffer page_headers;
};

/* After the server has closed. */
void router_release(struct router *router);

/* A server_handler, whose context is the router. */
struct response router_answer(void *context, const struct request *request);
