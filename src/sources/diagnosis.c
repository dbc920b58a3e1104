#include "sources/diagnosis.h"

#include "os/clock.h"

static bool select_paths(struct selection *selection, const char *const *paths, struct error *err)
{
    for (; *paths; paths++) {
        struct rule rule = {.interval_ms = 1000, .origin = ""};

        if (!path_parse(text_from(*paths), &rule.path, err) || !selection_add(selection, rule, err))
            return false;
    }
    return true;
}

bool trial_open(struct trial *trial, const struct source_class *source_class,
                const struct source_options *options, const char *const *paths, struct error *err)
{
    *trial = (struct trial){source_class, NULL, selection_new(), reading_new("")};
    if (!trial->selection || !trial->reading)
        return error_no_memory(err);
    if (!select_paths(trial->selection, paths, err))
        return false;
    trial->source = source_class->open(options, err);
    return trial->source && trial_read_again(trial, err);
}

bool trial_read_again(struct trial *trial, struct error *err)
{
    reading_begin(trial->reading,
                  (struct question){trial->selection, ALL_INTERVALS, clock_utc_ns(), true});
    return trial->source_class->read(trial->source, trial->reading, err);
}

void trial_close(struct trial *trial)
{
    reading_free(trial->reading);
    if (trial->source)
        trial->source_class->close(trial->source);
    selection_release(trial->selection);
}

static size_t count_values(const struct frame *frame)
{
    size_t count = 0;

    for (size_t row = 0; row < frame->row_count; row++) {
        for (size_t counter = 0; counter < frame->schema->counter_count; counter++)
            count += frame_cells(frame, row)[counter].is_present;
    }
    return count;
}

static void sum_up(const struct reading *reading, const char *subject, struct findings *findings)
{
    const struct problem *problem;
    const struct frame *frame;
    size_t objects = 0;
    size_t values = 0;

    for (size_t position = 0; (frame = reading_next_frame(reading, &position)); objects++)
        values += count_values(frame);
    if (values == 0 && (problem = reading_next_problem(reading, &(size_t){0}))) {
        findings_add(findings, VERDICT_BROKEN, subject, "%s", problem->cause.message);
        return;
    }
    if (values == 0)
        findings_add(findings, VERDICT_OK, subject, "nothing to read just now");
    else
        findings_add(findings, VERDICT_OK, subject, "%zu series of %zu object%s", values, objects,
                     objects == 1 ? "" : "s");
    for (size_t position = 0; (problem = reading_next_problem(reading, &position));)
        findings_add(findings, VERDICT_LIMITED, problem->subject, "%s", problem->cause.message);
}

void diagnose_source(const struct source_class *source_class, const struct source_options *options,
                     const char *subject, struct findings *findings)
{
    static const char *const everything[] = {"\\*\\*", NULL};
    struct trial trial;
    struct error err;

    if (trial_open(&trial, source_class, options, everything, &err))
        sum_up(trial.reading, subject, findings);
    else
        findings_add(findings, VERDICT_BROKEN, subject, "%s", err.message);
    trial_close(&trial);
}
