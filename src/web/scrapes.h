/* Answers /metrics and /healthz from the latest round on the board. For the server's thread. */
#pragma once
#include "web/board.h"
#include "web/gzip.h"
#include "web/request.h"
#include "web/response.h"

struct scrapes;

/* Borrows both. Without gzip, nothing is compressed. NULL when out of memory. */
struct scrapes *scrapes_new(struct board *board, struct gzip *gzip);
/* After the server has closed. */
void scrapes_free(struct scrapes *scrapes);

struct response scrapes_answer_metrics(struct scrapes *scrapes, const struct request *request);
struct response scrapes_answer_health(struct scrapes *scrapes);

/* How many values have gone into answers so far. Any thread. */
uint64_t scrapes_values_served(struct scrapes *scrapes);
