/* The API's work that can block or take long: it runs on workers of its own, a few at a time and
 * within limits, and ends when its client goes. Loop thread only. */
#pragma once
#include "os/workers.h"
#include "web/about.h"
#include "web/dialog.h"

enum { ERRANDS_MAX_WAITING = 64, ERRANDS_MAX_ANSWER_BYTES = 32 << 20 };

#define ERRANDS_TOO_MANY "too many requests are waiting: the limit is 64"

/* A dialog's topic. */
enum topic { TOPIC_INFO, TOPIC_TREE, TOPIC_SERIES, TOPIC_QUERY, TOPIC_STATUS, TOPIC_LIVE };

/* Errands wait only for others of their lane, so a long query keeps no chart from being drawn. */
enum lane { LANE_QUICK, LANE_CHARTS, LANE_QUERIES, LANE_COUNT };

/* Start as `{workers}`. Before it goes, call errands_drop and then close the workers. */
struct errands {
    struct workers *workers;

    /* Private. */
    struct errand *waiting; /* oldest first */
    size_t running[LANE_COUNT];
};

/* Refuses those that wait. */
void errands_drop(struct errands *errands);

/* Both take over the dialog. The first answers it from the archive, and borrows nothing. The
 * second only compresses a copy of the answer. */
void errands_ask(struct errands *errands, struct dialog *dialog, const struct about *about,
                 const struct archive *archive);
void errands_deliver(struct errands *errands, struct dialog *dialog, const struct buffer *json);
