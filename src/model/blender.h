/* Makes one round of many: of those that several files have for one moment, or of all in a window
 * of time. Series are the same if their paths are, in any letter case.
 *
 * A series gets the value that it would have had over the whole window: for a rate or an average,
 * the whole change over the whole time or count; for a difference, the sum; for an elapsed time,
 * the last; for a level, the mean. Its raw cell and totals are those of the last sample. */
#pragma once
#include "base/error.h"
#include "model/round.h"

struct blender;

/* Rounds come from that many trackers, whose schemas must outlive it. NULL when out of memory. */
struct blender *blender_new(size_t source_count);
void blender_free(struct blender *blender);

/* Within a moment, a series counts once: the first value stands, and repeats are left out. */
void blender_begin_moment(struct blender *blender);
/* Fails past TRACKER_MAX_SERIES different paths. */
bool blender_add(struct blender *blender, size_t source, const struct round *round,
                 struct error *err);
/* For a round that is in no window: the next one's changes count from here. */
void blender_pass(struct blender *blender, size_t source, const struct round *round);

/* All that was added since the last time. Valid until the blender is next used. */
struct round blender_take(struct blender *blender, int64_t time_ns);
