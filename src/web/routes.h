/* What the server answers: /metrics and /healthz, from the latest round on the board. */
#pragma once
#include "web/board.h"
#include "web/gzip.h"
#include "web/server.h"

struct routes;

/* Borrows both. Without gzip, nothing is compressed. NULL when out of memory. */
struct routes *routes_new(struct board *board, struct gzip *gzip);
/* After the server has closed. */
void routes_free(struct routes *routes);

/* A server_handler, whose context is the routes. */
struct response routes_answer(void *context, const struct request *request);

/* How many values have gone into answers so far. Any thread. */
uint64_t routes_values_served(struct routes *routes);
