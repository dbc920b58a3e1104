/* Selects and cooks: follows every selected series from frame to frame by its instance's identity,
 * and makes rounds of them. A steady round allocates nothing. Loop thread only. */
#pragma once
#include "model/reading.h"
#include "model/round.h"

enum { TRACKER_MAX_SERIES = 1000000 };
/* Why values are dropped, for messages. */
#define TRACKER_LIMITS                                                                             \
    "past the limit of 1000000 series or the limit of 256 MB of an object's names and labels, or " \
    "out of memory"

struct tracker;

/* Holds the selection. NULL when out of memory. */
struct tracker *tracker_new(struct selection *selection);
void tracker_free(struct tracker *tracker);

/* For a new tracker that takes another's place before the same sinks: its serials follow on. */
void tracker_succeed(struct tracker *tracker, const struct tracker *former);

/* Changes the selection, between rounds. Series that stay selected go on without a gap. */
void tracker_select(struct tracker *tracker, struct selection *selection);

/* A round is: begin, feed each reading at most once, then take the round. The readings must have
 * been asked with the tracker's selection. Series that were due and are missing from the reading
 * that used to have them end there. */
void tracker_begin(struct tracker *tracker, int64_t time_ns);
/* Says which intervals the round stands for, if not all. */
void tracker_set_due(struct tracker *tracker, uint32_t due);
void tracker_feed(struct tracker *tracker, const struct reading *reading);
/* Valid until the tracker is next changed. */
struct round tracker_round(const struct tracker *tracker);

/* Calls visit for each series that has had a cell and that the path selects, until it returns
 * false. Returns how many calls it made. visit may be NULL, to stop at the first. */
size_t tracker_visit(const struct tracker *tracker, struct path path,
                     bool (*visit)(void *context, const struct series *series), void *context);
/* Calls visit for each instance of the object, selected or not. */
void tracker_visit_instances(const struct tracker *tracker, const struct schema *schema,
                             void (*visit)(void *context, const struct instance *instance),
                             void *context);

struct tracker_counts {
    size_t series;
    uint64_t changes; /* grows whenever a series starts, ends or is renamed */
    uint64_t dropped; /* cells and instances lost to a limit or to a lack of memory, so far */
    uint64_t repeats; /* instances lost since another had their identity, so far */
};

struct tracker_counts tracker_counts(const struct tracker *tracker);
