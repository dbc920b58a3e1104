#include "agent/misses.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_MESSAGE = 4 * PATH_MAX_SIZE };

enum state { UNREPORTED, MISSING, SETTLED };

void misses_release(struct misses *misses)
{
    selection_release(misses->selection);
    free(misses->states);
    *misses = (struct misses){0};
}

static bool matches(const struct survey *survey, const struct rule *rule)
{
    return tracker_visit(survey->tracker, rule->path, NULL, NULL) > 0 ||
           (path_selects_all_instances(rule->path) && survey_awaits(survey, rule->path));
}

static void say(const struct survey *survey, const struct rule *rule, enum state state,
                size_t *hints, struct log *log)
{
    enum log_level level = state == MISSING ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO;
    struct buffer message = {.limit = MAX_MESSAGE};

    if (rule->set)
        level = LOG_LEVEL_DEBUG;
    if (level > log->level)
        return;
    /* A flag's name would not help to find the path. */
    if (rule->origin[0] != '\0' && rule->origin[0] != '-')
        buffer_add_format(&message, "%s: ", rule->origin);
    if (state == MISSING) {
        survey_add_miss(survey, rule->path, hints, &message);
    } else {
        path_add(&message, rule->path, '*');
        buffer_add_string(&message, " matches now");
    }
    log_say(log, level, "%s", buffer_string(&message));
    buffer_release(&message);
}

/* A set's rules follow one another. */
static void report_empty_sets(const struct misses *misses, const struct selection *selection,
                              struct log *log)
{
    for (size_t i = 0; i < selection->rule_count;) {
        const char *set = selection->rules[i].set;
        bool is_empty = true;

        do
            is_empty &= misses->states[i++] == MISSING;
        while (set && i < selection->rule_count && selection->rules[i].set &&
               strcmp(selection->rules[i].set, set) == 0);
        if (set && is_empty)
            log_say(log, LOG_LEVEL_WARNING, "the set %s matches nothing", set);
    }
}

/* Whether there is anything new to look at. */
static bool follow(struct misses *misses, const struct survey *survey)
{
    uint64_t changes = tracker_counts(survey->tracker).changes;
    bool is_new = misses->selection != survey->selection;

    if (is_new) {
        misses_release(misses);
        misses->states = calloc(survey->selection->rule_count, sizeof *misses->states);
        misses->selection = selection_hold(survey->selection);
    }
    is_new |= changes != misses->changes || survey->tracker != misses->tracker;
    misses->tracker = survey->tracker;
    misses->changes = changes;
    return is_new;
}

void misses_note_matches(struct misses *misses, const struct survey *survey)
{
    if (!follow(misses, survey) || !misses->states)
        return;
    for (size_t i = 0; i < survey->selection->rule_count; i++) {
        if (misses->states[i] == UNREPORTED && matches(survey, &survey->selection->rules[i]))
            misses->states[i] = SETTLED;
    }
}

void misses_report(struct misses *misses, const struct survey *survey, struct log *log)
{
    const struct selection *selection = survey->selection;
    size_t hints = 0;

    if (survey->is_partial || (!follow(misses, survey) && misses->has_reported) || !misses->states)
        return;
    for (size_t i = 0; i < selection->rule_count; i++) {
        const struct rule *rule = &selection->rules[i];
        enum state state = misses->states[i];

        if (rule->interval_ms == 0 || state == SETTLED ||
            matches(survey, rule) != (state == MISSING))
            continue;
        misses->states[i] = state == MISSING ? SETTLED : MISSING;
        say(survey, rule, misses->states[i], &hints, log);
    }
    if (!misses->has_reported)
        report_empty_sets(misses, selection, log);
    misses->has_reported = true;
}
