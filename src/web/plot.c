#include "web/plot.h"

#include "base/calendar.h"
#include "base/number.h"

/* So a series has at least a fifth of the points that were asked for. */
enum { MAX_BUCKETS_A_SUMMARY = 5 };

int64_t plot_ms(int64_t time_ns)
{
    return time_ns / NS_PER_MS - (time_ns % NS_PER_MS < 0);
}

static struct bucket bucket_of(const struct history_summary *summary)
{
    return (struct bucket){
        plot_ms(summary->first_ns), plot_ms(summary->last_ns), summary->count, summary->sum,
        summary->minimum,           summary->maximum};
}

struct plot plot_start(int64_t width_ms)
{
    return (struct plot){.curve = {width_ms}, .drawn_until_ms = INT64_MIN, .last = NAN};
}

void plot_release(struct plot *plot)
{
    curve_release(&plot->curve);
}

/* It must not be much wider than a bucket, nor hide an empty one even with the summary beside it.
 */
static bool will_do(const struct plot *plot, const struct history_summary *summary)
{
    int64_t width_ms = plot->curve.width_ms;

    return width_ms > 1 &&
           plot_ms(summary->last_ns) - plot_ms(summary->first_ns) <=
               MAX_BUCKETS_A_SUMMARY * width_ms &&
           summary->longest_step_ns / NS_PER_MS <= (uint64_t)width_ms / 2;
}

static void start_over(struct plot *plot, int64_t width_ms)
{
    curve_release(&plot->curve);
    plot->curve.width_ms = width_ms;
    plot->drawn_until_ms = INT64_MIN;
    plot->has_stopped_drawing = true;
}

bool plot_count(struct plot *plot, const struct history_summary *summary, bool may_draw)
{
    const struct bucket bucket = bucket_of(summary);
    struct bucket *held = &plot->held;

    bucket_merge(&plot->whole, &bucket);
    /* A name that passes to another process has two summaries in one chunk. */
    if (held->count > 0 && bucket.first_ms != held->first_ms) {
        if (bucket.first_ms <= held->last_ms) {
            start_over(plot, plot->curve.width_ms); /* the clock was set back */
        } else if (!plot->has_stopped_drawing) {
            if (!curve_add(&plot->curve, held))
                return false;
            plot->drawn_until_ms = held->last_ms + 1;
        }
        *held = (struct bucket){0};
    }
    bucket_merge(held, &bucket);
    plot->has_stopped_drawing |= !may_draw || !will_do(plot, summary);
    return true;
}

void plot_settle(struct plot *plot, size_t points)
{
    if (plot->whole.count <= points)
        start_over(plot, 1);
}

bool plot_lacks(const struct plot *plot, int64_t first_ns, int64_t last_ns)
{
    return plot_ms(last_ns) >= plot->drawn_until_ms && plot_ms(last_ns) >= plot->whole.first_ms &&
           plot_ms(first_ns) <= plot->whole.last_ms;
}

/* Chunks can be joined between the readings, so one may be drawn in part. And only values tell the
 * last. One that is drawn already is taken, to be ignored. */
bool plot_takes_summary(const struct plot *plot, const struct history_summary *summary)
{
    return plot_ms(summary->last_ns) < plot->drawn_until_ms ||
           (plot_ms(summary->first_ns) >= plot->drawn_until_ms &&
            plot_ms(summary->last_ns) < plot->whole.last_ms && will_do(plot, summary));
}

bool plot_draw_summary(struct plot *plot, const struct history_summary *summary)
{
    const struct bucket bucket = bucket_of(summary);

    return bucket.last_ms < plot->drawn_until_ms || curve_add(&plot->curve, &bucket);
}

bool plot_draw_values(struct plot *plot, const struct history_values *values)
{
    for (size_t i = 0; i < values->count; i++) {
        int64_t time_ms = plot_ms(values->times_ns[i]);
        double value = values->values[i];

        if (isnan(plot->last) || values->times_ns[i] >= plot->last_ns) {
            plot->last_ns = values->times_ns[i];
            plot->last = value;
        }
        if (time_ms >= plot->drawn_until_ms &&
            !curve_add(&plot->curve, &(struct bucket){time_ms, time_ms, 1, value, value, value}))
            return false;
    }
    return true;
}

void plot_write(struct plot *plot, int64_t from_ms, struct buffer *json)
{
    curve_write(&plot->curve, from_ms, json);
    buffer_add_string(json, ",\"stats\":{\"count\":");
    number_add_u64(json, plot->whole.count);
    buffer_add_string(json, ",\"last\":");
    if (isnan(plot->last))
        buffer_add_string(json, "null"); /* damage has cost it */
    else
        number_add_exact(json, plot->last);
    buffer_add_string(json, ",\"avg\":");
    bucket_add_average(json, &plot->whole);
    buffer_add_string(json, ",\"min\":");
    number_add_exact(json, plot->whole.minimum);
    buffer_add_string(json, ",\"max\":");
    number_add_exact(json, plot->whole.maximum);
    buffer_add_byte(json, '}');
}
