#include "query/order.h"

#include <stdlib.h>
#include <string.h>

void order_release(struct order *order)
{
    free(order->items);
    free(order->spare);
}

bool order_reserve(struct order *order, size_t count, struct budget *budget)
{
    return BUDGET_RESERVE(budget, order->items, order->capacity, count) &&
           BUDGET_RESERVE(budget, order->spare, order->spare_capacity, count);
}

static bool merge_sort(uint32_t *items, size_t count, uint32_t *spare, const struct ordering *by,
                       struct query_run *run)
{
    size_t half = count / 2;

    if (count < 2)
        return true;
    if (!merge_sort(items, half, spare, by, run) ||
        !merge_sort(items + half, count - half, spare, by, run) ||
        (count > BATCH_ROWS && !run_may_go_on(run)))
        return false;
    if (by->compare(by->context, items[half - 1], items[half]) <= 0)
        return true;

    memcpy(spare, items, half * sizeof *items);
    for (size_t left = 0, right = half, to = 0; left < half; to++) {
        bool is_right = right < count && by->compare(by->context, items[right], spare[left]) < 0;

        items[to] = is_right ? items[right++] : spare[left++];
    }
    return true;
}

bool order_sort(struct order *order, size_t count, struct ordering ordering, struct query_run *run)
{
    return merge_sort(order->items, count, order->spare, &ordering, run);
}
