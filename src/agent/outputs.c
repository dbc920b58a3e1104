#include "agent/outputs.h"

#include "sinks/delivery/spool_key.h"

#include <assert.h>
#include <string.h>

static void close_unless_kept(const struct output *list, size_t count, const struct output *kept,
                              size_t kept_count)
{
    for (size_t i = 0; i < count; i++) {
        bool is_kept = false;

        for (size_t k = 0; k < kept_count; k++)
            is_kept |= kept[k].serial == list[i].serial;
        if (!is_kept)
            list[i].plan->sink_class->close(list[i].sink);
    }
}

static const struct output *find_same(const struct outputs *outputs, const struct sink_plan *plan,
                                      uint64_t key, bool is_taken[OUTPUTS_MAX])
{
    for (size_t i = 0; i < outputs->count; i++) {
        if (!is_taken[i] && outputs->open[i].spool_key == key &&
            setting_equal(outputs->open[i].plan->entry, plan->entry)) {
            is_taken[i] = true;
            return &outputs->open[i];
        }
    }
    return NULL;
}

/* With another spool in the context, none stays open. */
static bool change_sinks(struct outputs *outputs, struct sink_context context,
                         const struct sink_plan *plans, size_t count, struct error *err)
{
    bool can_keep = context.spool == outputs->context.spool;
    struct output next[OUTPUTS_MAX] = {0};
    bool is_taken[OUTPUTS_MAX] = {0};
    uint64_t last_serial = outputs->last_serial;

    assert(count <= OUTPUTS_MAX);
    for (size_t i = 0; i < count; i++) {
        const struct sink_plan *plan = &plans[i];
        uint64_t key = context.spool ? spool_key(plans, count, i) : 0;
        /* With its former key, a sink would write files that the next run does not ask for. */
        const struct output *same = can_keep ? find_same(outputs, plan, key, is_taken) : NULL;

        next[i].spool_key = context.spool_key = key;
        next[i].plan = plan;
        next[i].serial = same ? same->serial : ++outputs->last_serial;
        next[i].sink = same ? same->sink : plan->sink_class->open(plan->options, &context, err);
        if (!next[i].sink) {
            close_unless_kept(next, i, outputs->open, outputs->count);
            return strstr(err->message, plan->name) ? false : error_wrap(err, "%s", plan->name);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (next[i].serial <= last_serial && plans[i].sink_class->renew)
            plans[i].sink_class->renew(next[i].sink, plans[i].options);
    }
    close_unless_kept(outputs->open, outputs->count, next, count);
    memcpy(outputs->open, next, sizeof next);
    outputs->count = count;
    return true;
}

bool outputs_change(struct outputs *outputs, const struct sink_plan *plans, size_t count,
                    const struct spool_options *spool_options, struct error *err)
{
    struct sink_context context = outputs->context;
    struct spool *former = context.spool;

    context.is_reload = outputs->count > 0;
    if (!spool_options || !spool_options->dir || context.is_dry_run)
        context.spool = NULL;
    else if ((!former || strcmp(spool_dir(former), spool_options->dir) != 0) &&
             !(context.spool = spool_open(spool_options, &context)))
        return error_no_memory(err);

    bool is_changed = change_sinks(outputs, context, plans, count, err);
    if (context.spool != former)
        spool_close(is_changed ? former : context.spool);
    if (is_changed && context.spool)
        spool_set_max(context.spool, spool_options->max_bytes);
    if (is_changed)
        outputs->context = context;
    return is_changed;
}

void outputs_close(struct outputs *outputs)
{
    close_unless_kept(outputs->open, outputs->count, NULL, 0);
    outputs->count = 0;
    spool_close(outputs->context.spool);
    outputs->context.spool = NULL;
}

void outputs_prime(struct outputs *outputs, const struct round *round)
{
    for (size_t i = 0; i < outputs->count; i++) {
        if (outputs->open[i].plan->sink_class->prime)
            outputs->open[i].plan->sink_class->prime(outputs->open[i].sink, round);
    }
}

bool outputs_send(struct outputs *outputs, const struct round *round, struct error *err)
{
    bool can_go_on = true;

    for (size_t i = 0; i < outputs->count; i++)
        can_go_on &= outputs->open[i].plan->sink_class->send(outputs->open[i].sink, round, err);
    return can_go_on;
}

bool outputs_finish(struct outputs *outputs, struct error *err)
{
    for (size_t i = 0; i < outputs->count; i++) {
        const struct sink_class *sink_class = outputs->open[i].plan->sink_class;

        if (sink_class->finish && !sink_class->finish(outputs->open[i].sink, err))
            return false;
    }
    return true;
}

bool outputs_next_health(const struct outputs *outputs, size_t *position,
                         struct output_health *health)
{
    while (*position < outputs->count) {
        const struct output *output = &outputs->open[(*position)++];

        if (output->plan->sink_class->health) {
            *health = (struct output_health){output->plan->name, output->serial,
                                             output->plan->sink_class->health(output->sink)};
            return true;
        }
    }
    return false;
}
