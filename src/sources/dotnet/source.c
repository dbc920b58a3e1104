#include "sources/dotnet/attacher.h"
#include "sources/dotnet/live.h"
#include "sources/dotnet/watched.h"

#include <stdlib.h>

enum {
    FIRST_NAMING_MS = 2500,
    NAMING_MS = 30, /* later ones must not make a round late */
    WARMING_MS = 4000,
    SOON_MS = 2000,  /* reports at a longer interval are not waited for */
    OFFSET_MS = 300, /* puts rounds between reports, where neither's jitter matters */
};

struct dotnet_source {
    struct dotnet_attacher *attacher;
    struct dotnet_catalog *catalog; /* these two are under the drainer's lock */
    struct event_counts counts;
    const struct selection *selection; /* that of the last read; only compared */
    bool has_read;
};

static bool adopt(void *context, struct dotnet_target *target)
{
    struct dotnet_source *self = context;

    return dotnet_watched_adopt(target, self->catalog, &self->counts);
}

static void close_source(void *source)
{
    struct dotnet_source *self = source;

    if (!self)
        return;
    dotnet_attacher_close(self->attacher);
    dotnet_catalog_free(self->catalog);
    free(self);
}

static void *open_source(const struct source_options *options, struct error *err)
{
    struct dotnet_source *self = calloc(1, sizeof *self);
    const struct dotnet_attacher_setup setup = {options->proc_root, adopt, dotnet_watched_abandon,
                                                self};

    if (!self || !(self->catalog = dotnet_catalog_new()))
        error_no_memory(err);
    else if ((self->attacher = dotnet_attacher_open(&setup, err)))
        return self;
    close_source(self);
    return NULL;
}

static bool is_shown(const struct dotnet_target *target)
{
    return target->reach == DOTNET_REACHED ||
           (dotnet_target_is_settled(target) && target->port.line.process->is_certain);
}

/* As in PerfMon, those of one name are numbered by age, and move up when an older one has left. */
static unsigned number_of(const struct dotnet_attacher *attacher, size_t index)
{
    struct text name = text_from(attacher->targets[index]->name);
    unsigned number = 0;

    for (size_t i = 0; i < index; i++)
        number += is_shown(attacher->targets[i]) &&
                  text_alike(text_from(attacher->targets[i]->name), name);
    return number;
}

static bool plan(struct dotnet_source *self, struct question question, struct error *err)
{
    struct dotnet_attacher *attacher = self->attacher;

    for (size_t i = 0; i < attacher->count; i++)
        dotnet_watched_plan(dotnet_watched_of(attacher->targets[i]), number_of(attacher, i),
                            question, question.selection != self->selection);
    self->selection = question.selection;
    return dotnet_attacher_commit(attacher, err);
}

static bool is_warming(const struct dotnet_attacher *attacher, uint64_t soon_ms)
{
    for (size_t i = 0; i < attacher->count; i++) {
        if (dotnet_watched_is_warming(dotnet_watched_of(attacher->targets[i]), soon_ms))
            return true;
    }
    return false;
}

/* So that the first round has values. */
static void warm_up(struct dotnet_attacher *attacher, struct reading *reading)
{
    uint64_t until_ms = drainer_now_ms() + WARMING_MS;

    if (!is_warming(attacher, SOON_MS))
        return;
    reading_note_more_to_come(reading);
    while (is_warming(attacher, 0) && drainer_wait(&attacher->drainer, until_ms))
        continue;
    if (!is_warming(attacher, UINT64_MAX))
        return;
    while (is_warming(attacher, SOON_MS) && drainer_wait(&attacher->drainer, until_ms))
        continue;
    until_ms = drainer_now_ms() + OFFSET_MS;
    while (drainer_wait(&attacher->drainer, until_ms))
        continue;
}

/* One that cannot be reached matters only to paths that need more than its process. */
static void report_unreachable(const struct dotnet_target *target, struct reading *reading)
{
    struct question question = reading_question(reading);

    if (target->reach != DOTNET_REACHED && dotnet_target_is_settled(target) && !target->has_ended &&
        (is_shown(target) || !question.is_single) &&
        dotnet_needs_port(question.selection, text_from(dotnet_watched_of(target)->name)))
        reading_problem(reading, &target->trouble, DOTNET_SUBJECT, target->name,
                        target->port.line.process->pid);
}

static void report_limits(const struct dotnet_source *self, struct reading *reading)
{
    struct question question = reading_question(reading);
    bool has_counters = false;
    struct error err;

    if (self->attacher->is_full) {
        error_format(&err, "some are left out, past the limit of %d", DOTNET_MAX_TARGETS);
        reading_problem(reading, &err, ".NET applications");
    }
    for (size_t i = 0; question.is_single && i < question.selection->rule_count; i++) {
        const struct rule *rule = &question.selection->rules[i];

        has_counters |= !rule->set && dotnet_path_is_for_event_counters(rule->path);
    }
    if (has_counters && self->attacher->count > 0) {
        error_format(&err,
                     "they are known only while they are turned on, which can change how often "
                     "the application itself gets them; `tacho watch -n 1` does that");
        reading_problem(reading, &err, "EventCounters");
    }
}

static void fill(struct dotnet_source *self, struct reading *reading)
{
    dotnet_catalog_begin(self->catalog, reading);
    for (uint32_t i = 0; i < DOTNET_OBJECTS; i++)
        dotnet_catalog_frame(self->catalog, i);
    for (size_t i = 0; i < self->attacher->count; i++) {
        const struct dotnet_target *target = self->attacher->targets[i];

        if (is_shown(target))
            dotnet_watched_fill(dotnet_watched_of(target), reading);
        report_unreachable(target, reading);
    }
    report_limits(self, reading);
    reading_count_events(reading, self->counts);
}

static bool read_source(void *source, struct reading *reading, struct error *err)
{
    struct dotnet_source *self = source;
    struct dotnet_attacher *attacher = self->attacher;
    bool with_memory = reading_wants_object(reading, &dotnet_schemas[DOTNET_MEMORY]);
    bool is_first = !self->has_read;

    self->has_read = true;
    if (!dotnet_attacher_scan(attacher, with_memory, is_first ? FIRST_NAMING_MS : NAMING_MS, err)) {
        self->selection = NULL;
        return false;
    }
    uv_mutex_lock(&attacher->drainer.lock);

    bool is_planned = plan(self, reading_question(reading), err);
    if (is_planned && is_first)
        warm_up(attacher, reading);
    fill(self, reading);
    uv_mutex_unlock(&attacher->drainer.lock);
    return is_planned;
}

static bool may_have(const struct source_options *options, struct path path)
{
    (void)options;
    return dotnet_path_is_ours(path);
}

const struct source_class dotnet_source = {
    .name = "dotnet",
    .open = open_source,
    .read = read_source,
    .close = close_source,
    .may_have = may_have,
};

static void describe(const struct dotnet_target *target, struct findings *findings)
{
    char subject[sizeof findings->all->subject];

    snprintf(subject, sizeof subject, DOTNET_SUBJECT, target->name, target->port.line.process->pid);
    if (target->reach == DOTNET_REACHED)
        findings_add(findings, VERDICT_OK, subject, "runtime %s",
                     target->version[0] ? target->version : "5 or older");
    else
        findings_add(findings, VERDICT_LIMITED, subject, "%s",
                     dotnet_target_is_settled(target) ? target->trouble.message
                                                      : "it does not answer");
}

/* If the processes cannot be listed, the source's own trial says so. */
void dotnet_check(const struct source_options *options, struct findings *findings)
{
    struct error err;
    struct dotnet_attacher *attacher =
        dotnet_attacher_open(&(struct dotnet_attacher_setup){options->proc_root}, &err);

    if (attacher && dotnet_attacher_scan(attacher, false, FIRST_NAMING_MS, &err)) {
        uv_mutex_lock(&attacher->drainer.lock);
        for (size_t i = 0; i < attacher->count; i++) {
            if (!attacher->targets[i]->has_ended)
                describe(attacher->targets[i], findings);
        }
        uv_mutex_unlock(&attacher->drainer.lock);
    }
    dotnet_attacher_close(attacher);
}
