#include "web/demand.h"

#include "base/array.h"

#include <stdlib.h>

struct demand_wish {
    uint64_t hash;
    uint64_t asked_ms;
    char *text;
};

void demand_release(struct demand *demand)
{
    for (size_t i = 0; i < demand->count; i++)
        free(demand->wishes[i].text);
    free(demand->wishes);
    *demand = (struct demand){0};
}

static void forget(struct demand *demand, struct demand_wish *wish)
{
    free(wish->text);
    *wish = demand->wishes[--demand->count];
    demand->has_changed = true;
}

static bool add(struct demand *demand, struct path path, uint64_t now_ms)
{
    struct buffer text = {.limit = (size_t)4 * PATH_MAX_SIZE};
    struct demand_wish wish = {path_hash(path), now_ms};

    path_add(&text, path, '*');
    if (!text.failed && ARRAY_RESERVE(demand->wishes, demand->capacity, demand->count + 1) &&
        (wish.text = text_duplicate(buffer_text(&text)))) {
        demand->wishes[demand->count++] = wish;
        demand->has_changed = true;
    }
    buffer_release(&text);
    return wish.text != NULL;
}

bool demand_ask(struct demand *demand, struct path path, uint64_t now_ms)
{
    uint64_t hash = path_hash(path);
    struct demand_wish *stalest = NULL;

    for (size_t i = 0; i < demand->count; i++) {
        struct demand_wish *wish = &demand->wishes[i];

        if (wish->hash == hash) {
            wish->asked_ms = now_ms;
            return true;
        }
        if (wish->asked_ms < (stalest ? stalest->asked_ms : now_ms))
            stalest = wish;
    }
    if (demand->count == DEMAND_MAX_PATHS && stalest)
        forget(demand, stalest);
    return demand->count < DEMAND_MAX_PATHS && add(demand, path, now_ms);
}

struct selection *demand_review(struct demand *demand, const struct selection *base,
                                uint64_t now_ms)
{
    struct error ignored;

    for (size_t i = demand->count; i-- > 0;) {
        if (now_ms - demand->wishes[i].asked_ms >= DEMAND_LINGER_MS)
            forget(demand, &demand->wishes[i]);
    }

    struct selection *selection = demand->has_changed ? selection_new() : NULL;
    if (!selection)
        return NULL;

    bool is_whole = true;
    for (size_t i = 0; is_whole && i < base->rule_count; i++)
        is_whole = selection_add(selection, base->rules[i], &ignored);
    for (size_t i = 0; is_whole && i < demand->count; i++) {
        struct rule rule = {.interval_ms = base->intervals_ms[0], .origin = ""};

        if (path_parse(text_from(demand->wishes[i].text), &rule.path, &ignored))
            is_whole = selection_add(selection, rule, &ignored);
    }
    demand->has_changed = !is_whole;
    if (is_whole)
        return selection;
    selection_release(selection);
    return NULL;
}

bool demand_is_settled(const struct demand *demand)
{
    return demand->count == 0 && !demand->has_changed;
}
