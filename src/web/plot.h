/* One series over a range: its statistics and its curve, from two readings of a recording.
 *
 * The first gives it every summary. It draws those for as long as they will do, but for the last.
 * The second need only give what it still lacks, which is often just that last chunk. */
#pragma once
#include "history/history.h"
#include "web/curve.h"

struct plot {
    struct bucket whole; /* of the first reading */
    struct curve curve;

    /* Private. */
    int64_t drawn_until_ms; /* the first reading has drawn all before this, and nothing else */
    struct bucket held;     /* the latest chunk's */
    bool has_stopped_drawing;
    int64_t last_ns;
    double last; /* NAN until it is known */
};

struct plot plot_start(int64_t width_ms);
void plot_release(struct plot *plot);

/* Those that draw give false when out of memory. */

/* The first reading. */
bool plot_count(struct plot *plot, const struct history_summary *summary, bool may_draw);
/* After it. A series with no more values than points is not reduced. */
void plot_settle(struct plot *plot, size_t points);

/* The second. */
bool plot_lacks(const struct plot *plot, int64_t first_ns, int64_t last_ns);
bool plot_takes_summary(const struct plot *plot, const struct history_summary *summary);
bool plot_draw_summary(struct plot *plot, const struct history_summary *summary);
bool plot_draw_values(struct plot *plot, const struct history_values *values);

/* Adds the JSON members from "t" to "stats", as curve_write does. It must have a value. */
void plot_write(struct plot *plot, int64_t from_ms, struct buffer *json);

/* Rounded down. */
int64_t plot_ms(int64_t time_ns);
