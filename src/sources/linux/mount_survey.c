#include "sources/linux/mount_survey.h"

#include "base/calendar.h"
#include "os/clock.h"

#include <poll.h>
#include <stddef.h>

enum {
    PATIENCE_MS = 2,                /* with the probers that there are, before another is started */
    RETIREMENT_MS = 10 * 60 * 1000, /* of idleness */
};

struct run {
    struct mount_survey *survey;
    struct mount_query *const *queries;
    size_t count;
    uint64_t start_ns;
};

static int64_t ms_since(uint64_t then_ns)
{
    return (int64_t)(clock_monotonic_ns() - then_ns) / NS_PER_MS;
}

static int ms_left(const struct run *run)
{
    int64_t spent_ms = ms_since(run->start_ns);

    return spent_ms < MOUNT_SURVEY_WAIT_MS ? MOUNT_SURVEY_WAIT_MS - (int)spent_ms : 0;
}

/* NULL for a mount that has gone. */
static struct mount_query *query_of(const struct run *run, const struct mount_errand *errand)
{
    for (size_t i = 0; i < run->count; i++) {
        if (run->queries[i]->key == errand->key)
            return run->queries[i];
    }
    return NULL;
}

static void dismiss(struct mount_survey *survey, size_t index)
{
    mount_prober_stop(&survey->errands[index].prober);
    survey->errands[index] = survey->errands[--survey->count];
}

static void take_answer(const struct run *run, size_t index)
{
    struct mount_errand *errand = &run->survey->errands[index];
    struct mount_query *query = errand->is_busy ? query_of(run, errand) : NULL;
    struct mount_space space;

    errand->is_busy = false;
    if (query)
        query->is_asked = false;
    if (!mount_prober_take_answer(&errand->prober, &space)) {
        error_set(&run->survey->cause, "its prober was killed");
        dismiss(run->survey, index);
    } else if (query) {
        query->space = space;
        query->pending_since_ns = 0;
    }
}

/* Takes the answers that have come, or else waits that long for the first. */
static void listen_for(const struct run *run, int timeout_ms)
{
    struct pollfd sockets[MOUNT_SURVEY_MAX_PROBERS];
    size_t count = run->survey->count;

    for (size_t i = 0; i < count; i++)
        sockets[i] = (struct pollfd){run->survey->errands[i].prober.socket, POLLIN};
    if (count == 0 || poll(sockets, count, timeout_ms) <= 0)
        return;
    for (size_t i = count; i-- > 0;) {
        if (sockets[i].revents)
            take_answer(run, i);
    }
}

/* A question from an earlier run has had its time. */
static bool expects_answer(const struct run *run)
{
    for (size_t i = 0; i < run->survey->count; i++) {
        const struct mount_errand *errand = &run->survey->errands[i];

        if (errand->is_busy && errand->asked_ns >= run->start_ns)
            return true;
    }
    return false;
}

/* Always the first, so that those that are seldom needed come to retire. */
static struct mount_errand *first_idle(struct mount_survey *survey)
{
    for (size_t i = 0; i < survey->count; i++) {
        if (!survey->errands[i].is_busy)
            return &survey->errands[i];
    }
    return NULL;
}

/* NULL if there is none to be had in this run; survey.cause then says why. */
static struct mount_errand *find_prober(const struct run *run)
{
    struct mount_survey *survey = run->survey;

    if (!first_idle(survey) && expects_answer(run)) {
        int left_ms = ms_left(run);
        bool can_grow = survey->count < MOUNT_SURVEY_MAX_PROBERS;

        listen_for(run, can_grow && left_ms > PATIENCE_MS ? PATIENCE_MS : left_ms);
    }

    struct mount_errand *errand = first_idle(survey);
    if (errand)
        return errand;
    if (survey->count == MOUNT_SURVEY_MAX_PROBERS) {
        error_set(&survey->cause, "the limit of %d mounts keep their probers waiting",
                  MOUNT_SURVEY_MAX_PROBERS);
        return NULL;
    }
    errand = &survey->errands[survey->count];
    *errand = (struct mount_errand){0};
    if (!mount_prober_start(&errand->prober, &survey->cause))
        return NULL;
    survey->count++;
    return errand;
}

static bool ask(const struct run *run, struct mount_query *query)
{
    struct mount_errand *errand = find_prober(run);

    if (!errand)
        return false;
    errand->key = query->key;
    errand->asked_ns = clock_monotonic_ns();
    errand->is_busy = query->is_asked = mount_prober_ask(&errand->prober, query->path);
    return true;
}

static void ask_all(const struct run *run)
{
    size_t first = run->survey->turn;
    bool has_probers = true;

    for (size_t i = 0; i < run->count; i++) {
        size_t at = (first + i) % run->count;
        struct mount_query *query = run->queries[at];

        if (!query->is_wanted || query->is_asked)
            continue;
        if (query->pending_since_ns == 0)
            query->pending_since_ns = run->start_ns;
        if (has_probers && !ask(run, query)) {
            has_probers = false;
            run->survey->turn = at;
        }
    }
}

static void tidy(const struct run *run)
{
    for (size_t i = run->survey->count; i-- > 0;) {
        const struct mount_errand *errand = &run->survey->errands[i];

        /* One that cannot die yet keeps its place, so that the limit holds. */
        if (errand->is_busy && !query_of(run, errand))
            mount_prober_kill(&errand->prober);
        else if (!errand->is_busy && ms_since(errand->asked_ns) > RETIREMENT_MS)
            dismiss(run->survey, i);
    }
}

void mount_survey_run(struct mount_survey *survey, struct mount_query *const *queries, size_t count)
{
    const struct run run = {survey, queries, count, clock_monotonic_ns()};

    listen_for(&run, 0);
    ask_all(&run);
    for (int left_ms; expects_answer(&run) && (left_ms = ms_left(&run)) > 0;)
        listen_for(&run, left_ms);
    tidy(&run);
}

bool mount_survey_check(const struct mount_survey *survey, const struct mount_query *query,
                        struct error *err)
{
    if (query->pending_since_ns == 0 || ms_since(query->pending_since_ns) < MOUNT_SURVEY_SILENCE_MS)
        return true;
    if (!query->is_asked)
        return error_set(err, "cannot ask the filesystem: %s", survey->cause.message);
    return error_set(err, "the filesystem has not answered for %d s or more",
                     MOUNT_SURVEY_SILENCE_MS / 1000);
}

void mount_survey_release(struct mount_survey *survey)
{
    while (survey->count > 0)
        dismiss(survey, survey->count - 1);
}
