#include "sinks/screen/trend.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One missing sample makes a step twice as long, and jitter much less so. */
#define HOLE_RATIO 1.75

bool trend_init(struct trend *trend, size_t cell_count)
{
    *trend = (struct trend){malloc(cell_count * sizeof *trend->cells), cell_count};
    for (size_t i = 0; trend->cells && i < cell_count; i++)
        trend->cells[i] = NAN;
    return trend->cells != NULL;
}

void trend_release(struct trend *trend)
{
    free(trend->cells);
    trend->cells = NULL;
}

static float narrow(double value)
{
    return value > FLT_MAX ? FLT_MAX : value < -FLT_MAX ? -FLT_MAX : (float)value;
}

static float higher(float a, float b)
{
    return isnan(a) || b > a ? b : a;
}

void trend_push(struct trend *trend, double value)
{
    memmove(trend->cells, trend->cells + 1, (trend->cell_count - 1) * sizeof *trend->cells);
    trend_amend(trend, value);
}

void trend_amend(struct trend *trend, double value)
{
    trend->cells[trend->cell_count - 1] = narrow(value);
}

static void fill(struct trend *trend, double from, double to, double value)
{
    for (size_t i = (size_t)from; i <= (size_t)to && i < trend->cell_count; i++)
        trend->cells[i] = higher(trend->cells[i], narrow(value));
}

void trend_place(struct trend *trend, double position, double value)
{
    double step = trend->has_sample && position > trend->position ? position - trend->position : 0;
    double reach = (trend->step > 0 && step > HOLE_RATIO * trend->step ? trend->step : step) / 2;

    if (step > 0)
        fill(trend, trend->position, trend->position + reach, trend->value);
    fill(trend, position - reach, position, value);
    *trend = (struct trend){trend->cells, trend->cell_count, true, value, position, step};
}

void trend_halve(struct trend *trend)
{
    for (size_t i = 0; i < trend->cell_count; i++)
        trend->cells[i] = trend_peak(trend, 2 * i, 2);
    trend->position /= 2;
    trend->step /= 2;
}

float trend_peak(const struct trend *trend, size_t first, size_t count)
{
    float peak = NAN;

    for (size_t i = first; i < first + count && i < trend->cell_count; i++)
        peak = higher(peak, trend->cells[i]);
    return peak;
}
