#include "sources/dotnet/watched.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FIRST_WITH_CENSUS = 9, CENSUS_MS = 20000, MAX_LABELS_BYTES = 256 };

struct dotnet_watched *dotnet_watched_of(const struct dotnet_target *target)
{
    return target->port.listener.context;
}

/* Meters that were turned on for the census alone go off again. */
static void end_census(struct dotnet_watched *self)
{
    self->census_until_ms = 0;
    self->application.collector.awaits_census = false;
    if (!self->needs.meters)
        dotnet_wish_release(&self->target->sessions[DOTNET_METERS_SESSION].wish);
}

static void on_event(void *context, const struct nettrace_event *event)
{
    struct dotnet_watched *self = context;

    self->counts->seen++;
    /* Those of a session that is stopping are no longer wanted. */
    if (self->needs.allocations || !event->kind->is_of_runtime ||
        event->kind->id != DOTNET_ALLOCATION_TICK)
        dotnet_application_take(&self->application, event);
    if (self->census_until_ms != 0 && self->application.collector.has_census)
        end_census(self);
}

static void on_lost(void *context, uint64_t count)
{
    struct dotnet_watched *self = context;

    self->counts->lost += count;
    dotnet_collector_interrupt(&self->application.collector);
}

static void on_change(void *context, size_t session, bool is_running)
{
    struct dotnet_watched *self = context;
    struct dotnet_application *application = &self->application;

    if (session == DOTNET_RUNTIME_SESSION) {
        application->is_collector_watched |= is_running;
        dotnet_collector_interrupt(&application->collector);
    } else if (session == DOTNET_COUNTERS_SESSION && !is_running) {
        dotnet_application_forget_memory(application);
    } else if (!is_running) {
        application->meters = (struct dotnet_meters){.client = application->meters.client};
    }
}

bool dotnet_watched_adopt(struct dotnet_target *target, struct dotnet_catalog *catalog,
                          struct event_counts *counts)
{
    struct dotnet_watched *self = calloc(1, sizeof *self);
    char pid[16];

    if (!self)
        return false;
    *self = (struct dotnet_watched){
        target,
        {.collector = {.counts_from_start = true},
         .metrics = {catalog},
         .meters = {.client = target->sessions[DOTNET_METERS_SESSION].client}},
        counts,
        .labels = {.limit = MAX_LABELS_BYTES},
    };
    snprintf(pid, sizeof pid, "%" PRIu32, target->port.line.process->pid);
    dotnet_add_label(&self->labels, TEXT_OF("pid"), text_from(pid));
    dotnet_add_label(&self->labels, TEXT_OF("unit"), text_from(target->port.line.process->unit));
    target->port.listener = (struct dotnet_listener){on_event, on_lost, on_change, self};
    return true;
}

void dotnet_watched_abandon(struct dotnet_target *target)
{
    struct dotnet_watched *self = dotnet_watched_of(target);

    dotnet_application_release(&self->application);
    buffer_release(&self->labels);
    free(self);
}

/* What is no longer listened to must not be shown as if it were, nor counted on from later. */
static void forget_unneeded(struct dotnet_watched *self)
{
    struct dotnet_application *application = &self->application;

    if (!self->needs.allocations)
        dotnet_allocations_release(&application->allocations);
    if (!self->needs.allocations && !self->needs.collector) {
        application->collector = (struct dotnet_collector){.counts_from_start = true};
        application->is_collector_watched = false;
    }
}

static void make_wishes(struct dotnet_watched *self, const struct selection *selection)
{
    struct dotnet_collector *collector = &self->application.collector;
    bool has_census = dotnet_target_major_version(self->target) >= FIRST_WITH_CENSUS;

    self->needs = dotnet_make_wishes(self->target, selection, text_from(self->name), has_census);
    forget_unneeded(self);
    collector->awaits_census = has_census && self->needs.counts && !collector->has_census;
    if (collector->awaits_census)
        self->census_until_ms = drainer_now_ms() + CENSUS_MS;
    else
        end_census(self);
}

void dotnet_watched_plan(struct dotnet_watched *self, unsigned number, struct question question,
                         bool is_new_selection)
{
    char name[sizeof self->name];

    if (number > 0)
        snprintf(name, sizeof name, "%s#%u", self->target->name, number);
    else
        snprintf(name, sizeof name, "%s", self->target->name);
    self->is_planned &= !is_new_selection && strcmp(name, self->name) == 0;
    memcpy(self->name, name, strlen(name) + 1);
    if (self->target->reach != DOTNET_REACHED || self->target->has_ended)
        return;
    self->application.meters.takes_names = question.is_single;
    if (question.is_single)
        dotnet_wish_for_names(self->target, question.selection, text_from(self->name));
    else if (!self->is_planned)
        make_wishes(self, question.selection);
    self->is_planned = true;
    if (self->census_until_ms != 0 && drainer_now_ms() >= self->census_until_ms)
        end_census(self);
}

bool dotnet_watched_is_warming(const struct dotnet_watched *self, uint64_t soon_ms)
{
    for (size_t i = 0; i < DOTNET_SESSIONS; i++) {
        const struct dotnet_session *session = &self->target->sessions[i];
        uint64_t heartbeat_ms = session->wish.heartbeat_ms;
        uint64_t reports =
            i == DOTNET_METERS_SESSION ? self->application.meters.whole_intervals : session->events;

        if (session->wish.key != 0 && session->backoff.failures == 0 &&
            (session->state != DOTNET_RUNNING ||
             (heartbeat_ms > 0 && heartbeat_ms <= soon_ms && reports == 0)))
            return true;
    }
    return false;
}

static size_t add_own_row(struct frame *frame, const struct dotnet_owner *owner)
{
    return dotnet_add_row(frame, owner, (struct text){0}, 0, (struct text){0});
}

static void fill_usage(struct dotnet_catalog *catalog, const struct dotnet_owner *owner,
                       const struct dotnet_usage *usage)
{
    struct frame *frame;

    if ((frame = dotnet_catalog_frame(catalog, DOTNET_CPU))) {
        size_t row = add_own_row(frame, owner);

        frame->clock = usage->clock;
        frame_set(frame, row, DOTNET_TOTAL_TIME, usage->user_time + usage->kernel_time);
        frame_set(frame, row, DOTNET_PRIVILEGED_TIME, usage->kernel_time);
        frame_set(frame, row, DOTNET_USER_TIME, usage->user_time);
    }
    if ((frame = dotnet_catalog_frame(catalog, DOTNET_MEMORY))) {
        size_t row = add_own_row(frame, owner);

        for (size_t i = 0; i < DOTNET_MEMORY_COUNTERS; i++)
            frame_set_cell(frame, row, i, usage->memory[i]);
    }
}

/* A single read is for the names of what could be watched; nobody is shown its values. */
static void fill_names(struct dotnet_metrics *metrics, const struct dotnet_owner *owner)
{
    struct dotnet_catalog *catalog = metrics->catalog;
    struct frame *frame;

    if ((frame = dotnet_catalog_frame(catalog, DOTNET_GC))) {
        size_t row = add_own_row(frame, owner);

        for (size_t i = 0; i < DOTNET_GC_COUNTERS; i++)
            frame_set(frame, row, i, 0);
    }
    if ((frame = dotnet_catalog_frame(catalog, DOTNET_ALLOCATIONS)))
        frame_set(frame, dotnet_add_row(frame, owner, DOTNET_OTHER_TYPES, 0, (struct text){0}), 0,
                  0);
    dotnet_metrics_fill(metrics, owner, 0);
}

static void report_troubles(struct dotnet_watched *self, struct reading *reading)
{
    static const char *const subjects[DOTNET_SESSIONS] = {"collections", "EventCounters", "meters"};
    struct dotnet_target *target = self->target;
    uint32_t pid = target->port.line.process->pid;
    struct error err;

    for (size_t i = 0; i < DOTNET_SESSIONS; i++) {
        const struct error *trouble = dotnet_session_trouble(&target->sessions[i]);

        if (!trouble && i == DOTNET_METERS_SESSION && self->application.meters.trouble) {
            error_format(&err, "%s", self->application.meters.trouble);
            trouble = &err;
        }
        if (trouble)
            reading_problem(reading, trouble, DOTNET_SUBJECT ", %s", target->name, pid,
                            subjects[i]);
    }
    if (self->application.metrics.is_full) {
        error_format(&err, "some are left out, past the limit of %d series or of %d counters",
                     DOTNET_MAX_SERIES, DOTNET_CATALOG_MAX);
        reading_problem(reading, &err, DOTNET_SUBJECT ", series", target->name, pid);
    }
    if (self->application.metrics.has_cut) {
        error_format(&err, "some are left out, past the limit of %d bytes for a series",
                     DOTNET_MAX_LABELS_BYTES);
        reading_problem(reading, &err, DOTNET_SUBJECT ", tags", target->name, pid);
    }
}

void dotnet_watched_fill(struct dotnet_watched *self, struct reading *reading)
{
    struct dotnet_catalog *catalog = self->application.metrics.catalog;
    const struct dotnet_target *target = self->target;
    const struct dotnet_process *process = target->port.line.process;
    const struct dotnet_owner owner = {
        text_from(self->name), hash_pair(process->pid, process->start), buffer_text(&self->labels)};

    if (!target->has_ended) {
        fill_usage(catalog, &owner, &target->usage);
        report_troubles(self, reading);
    }
    if (target->reach != DOTNET_REACHED)
        return;
    if (reading_question(reading).is_single)
        fill_names(&self->application.metrics, &owner);
    else
        dotnet_application_fill(&self->application, &owner, (int64_t)clock_monotonic_ns());
}
