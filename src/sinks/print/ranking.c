#include "sinks/print/ranking.h"

#include <math.h>

void ranking_offer(struct ranking *ranking, double value, size_t item)
{
    struct rank *ranks = ranking->ranks;

    if (isnan(value))
        return;
    if (ranking->count < ranking->limit)
        ranking->count++;
    else if (value <= ranks[ranking->count - 1].value)
        return;

    size_t place = ranking->count - 1;
    for (; place > 0 && value > ranks[place - 1].value; place--)
        ranks[place] = ranks[place - 1];
    ranks[place] = (struct rank){value, item};
}
