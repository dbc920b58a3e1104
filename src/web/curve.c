#include "web/curve.h"

#include "base/array.h"
#include "base/calendar.h"
#include "base/number.h"

#include <math.h>
#include <stdlib.h>

/* One missing value makes a step of twice the pace. A value that is merely late makes less. */
#define GAP_IN_PACES 1.8

enum { NEIGHBOURS = 4 }; /* on either side, that tell the pace */

struct curve_point {
    int64_t start_ms;
    int64_t gap_after_ms; /* how long after the start a gap is drawn; 0 if none is */
    struct bucket bucket;
};

enum member { MEMBER_TIME, MEMBER_AVERAGE, MEMBER_MINIMUM, MEMBER_MAXIMUM };

void bucket_merge(struct bucket *into, const struct bucket *other)
{
    if (into->count == 0) {
        *into = *other;
        return;
    }
    into->first_ms = other->first_ms < into->first_ms ? other->first_ms : into->first_ms;
    into->last_ms = other->last_ms > into->last_ms ? other->last_ms : into->last_ms;
    into->count += other->count;
    into->sum += other->sum;
    into->minimum = other->minimum < into->minimum ? other->minimum : into->minimum;
    into->maximum = other->maximum > into->maximum ? other->maximum : into->maximum;
}

void bucket_add_average(struct buffer *json, const struct bucket *bucket)
{
    double average = bucket->sum / (double)bucket->count;

    /* Rounding must not take it past the extremes. */
    if (isfinite(average) || bucket->minimum == bucket->maximum)
        number_add_exact(json, fmin(fmax(average, bucket->minimum), bucket->maximum));
    else
        buffer_add_string(json, "null");
}

void curve_release(struct curve *curve)
{
    free(curve->points);
    *curve = (struct curve){0};
}

size_t curve_bytes(const struct curve *curve)
{
    return curve->capacity * sizeof *curve->points;
}

bool curve_add(struct curve *curve, const struct bucket *values)
{
    int64_t middle_ms = values->first_ms + (values->last_ms - values->first_ms) / 2;
    struct curve_point *last = curve->count > 0 ? &curve->points[curve->count - 1] : NULL;

    if (last && middle_ms >= last->start_ms && middle_ms - last->start_ms < curve->width_ms) {
        bucket_merge(&last->bucket, values);
        return true;
    }
    curve->is_unordered |= last && middle_ms < last->start_ms;
    if (!ARRAY_RESERVE(curve->points, curve->capacity, curve->count + 1))
        return false;
    curve->points[curve->count++] =
        (struct curve_point){calendar_round_down(middle_ms, curve->width_ms), 0, *values};
    return true;
}

static int compare_starts(const void *a, const void *b)
{
    const struct curve_point *left = a;
    const struct curve_point *right = b;

    return (left->start_ms > right->start_ms) - (left->start_ms < right->start_ms);
}

/* After the clock was set back, a bucket can have come twice. */
static void put_in_order(struct curve *curve)
{
    struct curve_point *points = curve->points;
    size_t last = 0;

    qsort(points, curve->count, sizeof *points, compare_starts);
    for (size_t i = 1; i < curve->count; i++) {
        if (points[i].start_ms == points[last].start_ms)
            bucket_merge(&points[last].bucket, &points[i].bucket);
        else
            points[++last] = points[i];
    }
    curve->count = last + 1;
}

/* --- Gaps ----------------------------------------------------------------------------------- */

static int64_t silence_after(const struct curve_point *point)
{
    return point[1].bucket.first_ms - point[0].bucket.last_ms;
}

/* The usual time between two values around this point: the median, so that other gaps do not sway
 * it, and of the neighbours only, since a series can change its pace. */
static int64_t pace_near(const struct curve *curve, size_t index)
{
    int64_t steps[2 * NEIGHBOURS + 1] = {0};
    size_t count = 0;

    for (size_t i = index > NEIGHBOURS ? index - NEIGHBOURS : 0;
         i <= index + NEIGHBOURS && i < curve->count; i++) {
        const struct bucket *bucket = &curve->points[i].bucket;
        bool has_own_steps = bucket->count > 1 && bucket->last_ms > bucket->first_ms;

        if (!has_own_steps && i + 1 == curve->count)
            break;

        int64_t step = has_own_steps
                           ? (bucket->last_ms - bucket->first_ms) / (int64_t)(bucket->count - 1)
                           : silence_after(&curve->points[i]);
        size_t place = count++;
        for (; place > 0 && steps[place - 1] > step; place--)
            steps[place] = steps[place - 1];
        steps[place] = step;
    }
    return steps[count > 0 ? (count - 1) / 2 : 0];
}

/* A gap lies where the next value was due. One that is shorter than a bucket is not drawn. */
static void find_gaps(struct curve *curve)
{
    for (size_t i = 0; i + 1 < curve->count; i++) {
        struct curve_point *point = &curve->points[i];
        int64_t silence_ms = silence_after(point);

        if (silence_ms <= curve->width_ms)
            continue;

        int64_t pace_ms = pace_near(curve, i);
        int64_t gap_ms = calendar_round_down(point->bucket.last_ms + pace_ms, curve->width_ms);
        if (gap_ms <= point->start_ms)
            gap_ms = point->start_ms + curve->width_ms;
        if ((double)silence_ms > GAP_IN_PACES * (double)pace_ms && gap_ms < point[1].start_ms)
            point->gap_after_ms = gap_ms - point->start_ms;
    }
}

/* --- JSON ----------------------------------------------------------------------------------- */

static void add_member(const struct curve *curve, enum member member, int64_t from_ms,
                       struct buffer *json)
{
    static const char *const names[] = {"t", "avg", "min", "max"};

    buffer_add_format(json, "%s\"%s\":[", member == MEMBER_TIME ? "" : ",", names[member]);
    for (size_t i = 0; i < curve->count; i++) {
        const struct curve_point *point = &curve->points[i];

        if (i > 0)
            buffer_add_byte(json, ',');
        if (member == MEMBER_TIME)
            number_add_i64(json, point->start_ms > from_ms ? point->start_ms : from_ms);
        else if (member == MEMBER_AVERAGE)
            bucket_add_average(json, &point->bucket);
        else
            number_add_exact(json, member == MEMBER_MINIMUM ? point->bucket.minimum
                                                            : point->bucket.maximum);
        if (point->gap_after_ms == 0)
            continue;
        buffer_add_string(json, member == MEMBER_TIME ? "," : ",null");
        if (member == MEMBER_TIME)
            number_add_i64(json, point->start_ms + point->gap_after_ms);
    }
    buffer_add_byte(json, ']');
}

void curve_write(struct curve *curve, int64_t from_ms, struct buffer *json)
{
    bool is_reduced = curve->width_ms > 1;

    if (curve->is_unordered)
        put_in_order(curve);
    find_gaps(curve);
    for (size_t i = 0; i < curve->count; i++)
        is_reduced |= curve->points[i].bucket.count > 1;
    for (enum member member = 0; member <= (is_reduced ? MEMBER_MAXIMUM : MEMBER_AVERAGE); member++)
        add_member(curve, member, from_ms, json);
}
