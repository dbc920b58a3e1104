#include "web/scout.h"

#include "agent/sampler.h"
#include "base/calendar.h"
#include "config/collect.h"
#include "model/match.h"
#include "os/clock.h"
#include "web/tree.h"

#include <stdlib.h>

/* A tree is kept for a while, and longer the more it cost, so that asking often costs little. */
enum { KEPT_MS = 1000, KEPT_TIMES_COST = 4, MAX_KEPT_MS = 5000 };

#define EVERYTHING ((struct path){.object = TEXT_OF("*"), .counter = TEXT_OF("*")})

struct scout {
    uv_loop_t *loop;
    struct agent *agent;
    struct errands *errands;
    bool explores;
    struct log silence;
    struct outputs no_outputs;
    struct sampler *sampler; /* stays open, so that a source that is stuck costs just one thread */
    struct dialog *waiting;
    size_t waiting_count;
    uint64_t began_ns;
    uint64_t kept_until_ns;
    struct buffer json;
    bool is_too_large;
};

static void say_nothing(void *context, enum log_level level, const char *message)
{
    (void)context;
    (void)level;
    (void)message;
}

struct scout *scout_open(uv_loop_t *loop, struct agent *agent, struct errands *errands,
                         bool explores)
{
    struct scout *scout = malloc(sizeof *scout);

    if (scout)
        *scout = (struct scout){loop,
                                agent,
                                errands,
                                explores,
                                {.write = say_nothing},
                                .json = {.limit = ERRANDS_MAX_ANSWER_BYTES}};
    return scout;
}

static struct dialog *next_waiting(struct scout *self)
{
    struct dialog *dialog = self->waiting;

    if (dialog) {
        self->waiting = dialog->next;
        self->waiting_count--;
    }
    return dialog;
}

void scout_close(struct scout *scout)
{
    if (!scout)
        return;
    for (struct dialog *dialog; (dialog = next_waiting(scout));)
        dialog_leave(dialog);
    sampler_close(scout->sampler);
    buffer_release(&scout->json);
    free(scout);
}

/* An object that is collected is there before its first event. */
static void add_awaited(struct tree *tree, const struct survey *survey, const struct schema *schema)
{
    const struct instance any = {.name = TEXT_OF("*")};
    struct match *match = match_new(survey->selection, "", schema);

    for (size_t i = 0; match && i < schema->counter_count; i++) {
        if (match_counter(match, i) != 0)
            tree_add(tree, &(struct series){"", schema, schema->has_instances ? &any : NULL,
                                            &schema->counters[i]});
    }
    match_free(match);
}

static void write_tree(struct scout *self)
{
    const struct survey *collected = sampler_survey(agent_sampler(self->agent));
    struct tree tree = {0};

    if (self->sampler)
        tracker_visit(sampler_survey(self->sampler)->tracker, EVERYTHING, tree_add, &tree);
    tracker_visit(collected->tracker, EVERYTHING, tree_add, &tree);
    for (size_t i = 0; !self->explores && i < collected->schema_count; i++) {
        if (collected->schemas[i]->awaits_events)
            add_awaited(&tree, collected, collected->schemas[i]);
    }
    buffer_truncate(&self->json, 0);
    tree_write(&tree, &self->json);
    self->is_too_large = tree.has_failed;
    tree_release(&tree);
}

static void answer(struct scout *self, struct dialog *dialog)
{
    if (self->is_too_large)
        dialog_refuse(dialog, STATUS_TOO_MUCH, TREE_TOO_LARGE);
    else
        errands_deliver(self->errands, dialog, &self->json);
}

static void answer_waiting(struct scout *self)
{
    write_tree(self);

    uint64_t now_ns = clock_monotonic_ns();
    uint64_t kept_ms = KEPT_MS + KEPT_TIMES_COST * (now_ns - self->began_ns) / NS_PER_MS;
    self->kept_until_ns = now_ns + (kept_ms < MAX_KEPT_MS ? kept_ms : MAX_KEPT_MS) * NS_PER_MS;
    for (struct dialog *dialog; (dialog = next_waiting(self));)
        answer(self, dialog);
}

static void on_sampling(void *context, const struct sampling *sampling)
{
    struct scout *self = context;

    (void)sampling;
    if (self->waiting)
        answer_waiting(self);
}

static struct sampler *open_sampler(struct scout *self)
{
    const struct sampler_setup setup = {
        self->loop, self->errands->workers, &self->silence, &self->no_outputs, true, on_sampling,
        self};
    const struct plan *plan = agent_plan(self->agent);
    struct selection *selection = selection_new();
    struct sampler *sampler = NULL;
    struct error ignored;
    bool is_whole =
        selection &&
        selection_add(selection, (struct rule){EVERYTHING, COLLECT_MAX_INTERVAL_MS, ""}, &ignored);

    /* What is excluded cannot be collected. */
    for (size_t i = 0; is_whole && i < plan->selection->rule_count; i++) {
        if (plan->selection->rules[i].interval_ms == 0)
            is_whole = selection_add(selection, plan->selection->rules[i], &ignored);
    }
    if (is_whole)
        sampler = sampler_open(&setup, plan->host, &plan->sources, selection, &ignored);
    selection_release(selection);
    return sampler;
}

void scout_ask(struct scout *scout, struct dialog *dialog)
{
    if (clock_monotonic_ns() < scout->kept_until_ns) {
        answer(scout, dialog);
        return;
    }
    if (scout->waiting_count == ERRANDS_MAX_WAITING) {
        dialog_refuse(dialog, STATUS_UNAVAILABLE, ERRANDS_TOO_MANY);
        return;
    }
    dialog->next = scout->waiting;
    scout->waiting = dialog;
    if (scout->waiting_count++ > 0)
        return;
    scout->began_ns = clock_monotonic_ns();
    if (scout->sampler)
        sampler_read_again(scout->sampler);
    else if (!scout->explores || !(scout->sampler = open_sampler(scout)))
        answer_waiting(scout);
}
