#include "model/selection.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

struct selection *selection_new(void)
{
    struct selection *selection = calloc(1, sizeof *selection);

    return selection ? selection_hold(selection) : NULL;
}

struct selection *selection_hold(struct selection *selection)
{
    selection->holders++;
    return selection;
}

void selection_release(struct selection *selection)
{
    if (!selection || --selection->holders > 0)
        return;
    for (size_t i = 0; i < selection->rule_count; i++)
        free((char *)selection->rules[i].origin);
    free(selection->rules);
    free(selection);
}

static size_t rank_of(const struct selection *selection, uint64_t interval_ms)
{
    size_t rank = 0;

    while (rank < selection->interval_count && selection->intervals_ms[rank] < interval_ms)
        rank++;
    return rank;
}

static bool add_interval(struct selection *selection, uint64_t interval_ms, struct error *err)
{
    size_t rank = rank_of(selection, interval_ms);
    uint64_t *place = selection->intervals_ms + rank;

    if (rank < selection->interval_count && *place == interval_ms)
        return true;
    if (selection->interval_count == SELECTION_MAX_INTERVALS)
        return error_set(err, "more than the limit of %d different intervals",
                         SELECTION_MAX_INTERVALS);
    memmove(place + 1, place, (selection->interval_count++ - rank) * sizeof *place);
    *place = interval_ms;
    return true;
}

/* Moves all of a rule's texts into one block, which starts with its origin. */
static bool own_texts(struct rule *rule)
{
    struct text origin = text_from(rule->origin);
    struct text set = text_from(rule->set);
    struct text *texts[] = {&origin,
                            &set,
                            &rule->path.host,
                            &rule->path.object,
                            &rule->path.instance,
                            &rule->path.counter};
    size_t size = 0;

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        size += texts[i]->size + 1;
    char *next = calloc(1, size);
    if (!next)
        return false;
    rule->origin = next;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (texts[i]->size > 0)
            memcpy(next, texts[i]->data, texts[i]->size);
        texts[i]->data = next;
        next += texts[i]->size + 1;
    }
    if (rule->set)
        rule->set = set.data;
    return true;
}

bool selection_add(struct selection *selection, struct rule rule, struct error *err)
{
    if (selection->rule_count == SELECTION_MAX_RULES)
        return error_set(err, "more than the limit of %d paths", SELECTION_MAX_RULES);
    if (rule.interval_ms > 0 && !add_interval(selection, rule.interval_ms, err))
        return false;
    if (!ARRAY_RESERVE(selection->rules, selection->rule_capacity, selection->rule_count + 1) ||
        !own_texts(&rule))
        return error_no_memory(err);
    selection->rules[selection->rule_count++] = rule;
    return true;
}

uint32_t selection_interval_of(const struct selection *selection, const struct rule *rule)
{
    return rule->interval_ms > 0 ? UINT32_C(1) << rank_of(selection, rule->interval_ms) : 0;
}

uint32_t selection_intervals(const struct selection *selection)
{
    return (uint32_t)((UINT64_C(1) << selection->interval_count) - 1);
}
