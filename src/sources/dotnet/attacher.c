#include "sources/dotnet/attacher.h"

#include "sources/source.h"

#include <stdlib.h>

enum { CUT_OFF_MS = 50 }; /* of SOURCE_CLOSE_MS, for closing connections and ending the thread */

static void step(void *context, struct drainer_turn *turn)
{
    struct dotnet_attacher *self = context;

    for (size_t i = 0; i < self->count; i++) {
        if (self->is_closing)
            dotnet_target_drop(self->targets[i]);
        else
            dotnet_target_step(self->targets[i], turn);
    }
}

struct dotnet_attacher *dotnet_attacher_open(const struct dotnet_attacher_setup *setup,
                                             struct error *err)
{
    struct dotnet_attacher *self = calloc(1, sizeof *self);

    if (!self || !(self->system = dotnet_system_new(setup->proc_root))) {
        error_no_memory(err);
    } else if (drainer_init(&self->drainer, step, self, err)) {
        self->setup = *setup;
        return self;
    } else {
        dotnet_system_free(self->system);
    }
    free(self);
    return NULL;
}

static void free_target(const struct dotnet_attacher *self, struct dotnet_target *target)
{
    if (self->setup.abandon)
        self->setup.abandon(target);
    dotnet_target_free(target);
}

void dotnet_attacher_close(struct dotnet_attacher *attacher)
{
    uint64_t until_ms = drainer_now_ms() + SOURCE_CLOSE_MS - CUT_OFF_MS;

    if (!attacher)
        return;
    uv_mutex_lock(&attacher->drainer.lock);
    for (size_t i = 0; i < attacher->count; i++) {
        dotnet_target_wish_nothing(attacher->targets[i]);
        attacher->targets[i]->port.is_closing = true;
    }
    drainer_wake(&attacher->drainer);
    while (drainer_wait(&attacher->drainer, until_ms))
        continue;
    attacher->is_closing = true;
    drainer_wake(&attacher->drainer);
    uv_mutex_unlock(&attacher->drainer.lock);

    drainer_release(&attacher->drainer);
    for (size_t i = 0; i < attacher->count; i++)
        free_target(attacher, attacher->targets[i]);
    dotnet_finder_release(&attacher->finder);
    dotnet_system_free(attacher->system);
    free(attacher);
}

static bool take_process(void *context, struct dotnet_process *process)
{
    struct dotnet_attacher *self = context;

    if (self->count == DOTNET_MAX_TARGETS) {
        self->is_full = true;
        dotnet_process_close(process);
        return false;
    }

    struct dotnet_target *target = dotnet_target_new(&self->drainer, process);
    if (!target || (self->setup.adopt && !self->setup.adopt(self->setup.context, target))) {
        dotnet_target_free(target);
        return false;
    }
    uv_mutex_lock(&self->drainer.lock);
    self->targets[self->count++] = target;
    uv_mutex_unlock(&self->drainer.lock);
    return true;
}

/* A system lists its processes by pid, if in any order, and pids are used again. */
static int by_age(const void *first, const void *second)
{
    const struct dotnet_process *a = (*(struct dotnet_target *const *)first)->port.line.process;
    const struct dotnet_process *b = (*(struct dotnet_target *const *)second)->port.line.process;

    if (a->start != b->start)
        return a->start > b->start ? 1 : -1;
    return (a->pid > b->pid) - (a->pid < b->pid);
}

static void drop_leavers(struct dotnet_attacher *self)
{
    size_t kept = 0;

    uv_mutex_lock(&self->drainer.lock);
    for (size_t i = 0; i < self->count; i++) {
        if (self->targets[i]->is_leaving)
            free_target(self, self->targets[i]);
        else
            self->targets[kept++] = self->targets[i];
    }
    self->is_full &= kept == self->count;
    self->count = kept;
    uv_mutex_unlock(&self->drainer.lock);
}

/* What can block is done between the two holds of the lock. */
static void visit(struct dotnet_attacher *self, struct dotnet_target *target, bool with_memory)
{
    struct dotnet_process *process = target->port.line.process;
    struct error err;

    uv_mutex_lock(&self->drainer.lock);
    bool seeks_port = (target->reach == DOTNET_UNASKED || target->reach == DOTNET_UNREACHABLE) &&
                      drainer_now_ms() >= target->backoff.until_ms;
    uv_mutex_unlock(&self->drainer.lock);

    bool lives = !target->has_ended && dotnet_process_measure(process, with_memory, &target->usage);
    bool has_port = lives && seeks_port && dotnet_process_find_port(process, &err);
    if (!lives && !target->has_ended)
        dotnet_finder_forget(&self->finder, process->pid);

    uv_mutex_lock(&self->drainer.lock);
    if (!lives) {
        dotnet_target_wish_nothing(target);
        target->has_ended = true;
        target->is_leaving = !dotnet_target_is_busy(target) && target->reach != DOTNET_ASKING;
    } else if (has_port) {
        target->reach = DOTNET_ASKING;
    } else if (seeks_port) {
        dotnet_target_give_up(target, &err);
    }
    uv_mutex_unlock(&self->drainer.lock);
}

static bool are_settled(const struct dotnet_attacher *self, size_t first)
{
    while (first < self->count &&
           (self->targets[first]->has_ended || dotnet_target_is_settled(self->targets[first])))
        first++;
    return first == self->count;
}

bool dotnet_attacher_scan(struct dotnet_attacher *attacher, bool with_memory, uint64_t wait_ms,
                          struct error *err)
{
    drop_leavers(attacher);

    size_t known = attacher->count;
    if (!dotnet_finder_scan(&attacher->finder, attacher->system, drainer_now_ms(), take_process,
                            attacher, err))
        return false;
    for (size_t i = 0; i < attacher->count; i++)
        visit(attacher, attacher->targets[i], with_memory);

    uint64_t until_ms = drainer_now_ms() + wait_ms;
    uv_mutex_lock(&attacher->drainer.lock);
    qsort(attacher->targets + known, attacher->count - known, sizeof(struct dotnet_target *),
          by_age);

    bool is_committed = dotnet_attacher_commit(attacher, err);
    while (!are_settled(attacher, known) && drainer_wait(&attacher->drainer, until_ms))
        continue;
    uv_mutex_unlock(&attacher->drainer.lock);
    return is_committed;
}

bool dotnet_attacher_commit(struct dotnet_attacher *attacher, struct error *err)
{
    uint64_t now_ms = drainer_now_ms();

    for (size_t i = 0; i < attacher->count; i++) {
        if (dotnet_target_has_work(attacher->targets[i], now_ms))
            return drainer_start(&attacher->drainer, err);
    }
    return true;
}
