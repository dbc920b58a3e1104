#include "agent/problems.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_KNOWN = 4 * READING_MAX_PROBLEMS };

struct known_problem {
    char subject[sizeof((struct problem){0}.subject)];
    struct fault fault;
    uint32_t due; /* of the last read that had it */
    bool is_in_reading;
};

void problems_release(struct problems *problems)
{
    free(problems->known);
    *problems = (struct problems){0};
}

/* A problem that is over is remembered, in case it comes back, until its place is needed. */
static struct known_problem *find_place(struct problems *problems, const char *subject)
{
    struct known_problem *spare = NULL;

    for (size_t i = 0; problems->known && i < problems->count; i++) {
        if (strcmp(problems->known[i].subject, subject) == 0)
            return &problems->known[i];
        if (!problems->known[i].fault.is_raised)
            spare = &problems->known[i];
    }
    if (problems->count < MAX_KNOWN &&
        ARRAY_RESERVE(problems->known, problems->capacity, problems->count + 1))
        spare = &problems->known[problems->count++];
    if (spare) {
        *spare = (struct known_problem){0};
        memcpy(spare->subject, subject, strlen(subject) + 1);
    }
    return spare;
}

/* A read that asked for less says nothing about a problem of another. */
static bool covers(const struct reading *reading, uint32_t due)
{
    struct question question = reading_question(reading);

    return (due & selection_intervals(question.selection) & ~question.due) == 0;
}

static void note_overflow(struct problems *problems, const struct reading *reading, struct log *log)
{
    static const char subject[] = "further problems";
    struct error cause;

    if (reading_problems_left_out(reading) > 0) {
        error_format(&cause, "those past the limit of %d in one read are only counted",
                     READING_MAX_PROBLEMS);
        fault_raise(&problems->overflow, log, subject, cause.message);
        problems->overflow_due = reading_question(reading).due;
    } else if (covers(reading, problems->overflow_due)) {
        fault_clear(&problems->overflow, log, subject);
    }
}

size_t problems_note(struct problems *problems, const struct reading *reading, struct log *log)
{
    uint32_t due = reading_question(reading).due;
    const struct problem *problem;
    size_t left_out = reading_problems_left_out(reading);
    size_t count = left_out;

    for (size_t position = 0; (problem = reading_next_problem(reading, &position));) {
        if (problem->is_notice) {
            log_say(log, LOG_LEVEL_WARNING, "%s: %s", problem->subject, problem->cause.message);
            continue;
        }

        struct known_problem *known = find_place(problems, problem->subject);
        count++;
        mishap_note(&problems->last, problem->subject, problem->cause.message);
        if (!known)
            continue;
        fault_raise(&known->fault, log, known->subject, problem->cause.message);
        known->due = due;
        known->is_in_reading = true;
    }
    for (size_t i = 0; i < problems->count; i++) {
        struct known_problem *known = &problems->known[i];

        if (!known->is_in_reading && left_out == 0 && covers(reading, known->due))
            fault_clear(&known->fault, log, known->subject);
        known->is_in_reading = false;
    }
    note_overflow(problems, reading, log);
    return count;
}
