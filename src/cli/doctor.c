#include "base/hash.h"
#include "base/quantity.h"
#include "cli/pipeline.h"
#include "os/workers.h"
#include "sources/diagnosis.h"

#include <stdlib.h>

enum { DEFAULT_TIMEOUT_MS = 30000, MAX_TIMEOUT_MS = 3600000, MAX_LINE_BYTES = 8192 };

static const char *const verdict_names[] = {
    [VERDICT_OK] = "ok", [VERDICT_LIMITED] = "limited", [VERDICT_BROKEN] = "broken"};

static const struct flag timeout_flag = {
    "--timeout", 0, "TIME", "how long each check may take; 30s by default",
    .option = {.kind = OPTION_DURATION, .min = 1, .max = MAX_TIMEOUT_MS}};

struct doctor {
    uv_loop_t loop;
    uv_timer_t deadline;
    struct workers *workers;
    const struct source_options *options;
    uint64_t timeout_ms;
    struct map reported; /* subjects: a source's problem may have had a check of its own */
    bool has_broken;
};

/* One check, or the trial of one source. */
struct visit {
    struct job job;
    struct doctor *doctor;         /* NULL once it has given up waiting */
    struct source_options options; /* a copy: a visit that is stuck outlives the plan */
    const struct check *check;
    const struct source_class *source_class;
    char subject[80];
    struct findings findings;
    bool is_done;
};

static void print_finding(struct doctor *doctor, const struct finding *finding)
{
    struct buffer line = {.limit = MAX_LINE_BYTES};
    uint64_t key = hash_text(text_from(finding->subject));

    if (map_get(&doctor->reported, key, NULL))
        return;
    map_put(&doctor->reported, key, 0);
    doctor->has_broken |= finding->verdict == VERDICT_BROKEN;

    buffer_add_format(&line, "%-9s", verdict_names[finding->verdict]);
    buffer_add_printable(&line, text_from(finding->subject), '?');
    buffer_add_string(&line, ": ");
    buffer_add_printable(&line, text_from(finding->text), '?');
    if (finding->repair[0] != '\0') {
        buffer_add_format(&line, "\n%9srepair: ", "");
        buffer_add_printable(&line, text_from(finding->repair), '?');
    }
    puts(buffer_string(&line));
    fflush(stdout);
    buffer_release(&line);
}

static void run_visit(void *context)
{
    struct visit *visit = context;

    if (visit->check)
        visit->check->run(&visit->options, &visit->findings);
    else
        diagnose_source(visit->source_class, &visit->options, visit->subject, &visit->findings);
}

static void free_visit(struct visit *visit)
{
    findings_release(&visit->findings);
    free((void *)visit->options.proc_root);
    free(visit);
}

static void on_visited(void *context)
{
    struct visit *visit = context;

    visit->is_done = true;
    if (visit->doctor)
        uv_timer_stop(&visit->doctor->deadline);
    else
        free_visit(visit);
}

/* The loop ends when its one timer is over. */
static void on_deadline(uv_timer_t *timer)
{
    (void)timer;
}

/* One at a time, so that a check that hangs is the one that is blamed. */
static bool examine(struct doctor *doctor, const struct check *check,
                    const struct source_class *source_class)
{
    struct visit *visit = calloc(1, sizeof *visit);
    struct finding silence = {VERDICT_BROKEN};

    if (!visit)
        return false;
    *visit = (struct visit){
        {run_visit, on_visited, visit}, doctor, *doctor->options, check, source_class};
    if (!(visit->options.proc_root = text_duplicate(text_from(doctor->options->proc_root)))) {
        free(visit);
        return false;
    }
    snprintf(visit->subject, sizeof visit->subject, "%s%s", check ? "" : "source ",
             check ? check->subject : source_class->name);
    uv_update_time(&doctor->loop);
    uv_timer_start(&doctor->deadline, on_deadline, doctor->timeout_ms, 0);
    workers_submit(doctor->workers, &visit->job);
    uv_run(&doctor->loop, UV_RUN_DEFAULT);

    if (visit->is_done) {
        for (size_t i = 0; i < visit->findings.count; i++)
            print_finding(doctor, &visit->findings.all[i]);
        free_visit(visit);
        return true;
    }
    visit->doctor = NULL;
    snprintf(silence.subject, sizeof silence.subject, "%s", visit->subject);
    snprintf(silence.text, sizeof silence.text, "no answer within %s",
             quantity_duration(doctor->timeout_ms).string);
    print_finding(doctor, &silence);
    return true;
}

static bool examine_all(struct doctor *doctor, struct error *err)
{
    bool has_memory = true;

    if (!(doctor->workers = workers_open(&doctor->loop, err)))
        return false;
    uv_timer_init(&doctor->loop, &doctor->deadline);
    for (const struct check *check = system_checks; has_memory && check->subject; check++)
        has_memory = examine(doctor, check, NULL);
    for (size_t i = 0; has_memory && source_classes[i]; i++)
        has_memory = source_classes[i]->has_own_check || examine(doctor, NULL, source_classes[i]);
    uv_close((uv_handle_t *)&doctor->deadline, NULL);
    workers_close(doctor->workers);
    uv_run(&doctor->loop, UV_RUN_DEFAULT);
    return has_memory || error_no_memory(err);
}

static bool run_doctor(struct doctor *doctor, struct error *err)
{
    int status = uv_loop_init(&doctor->loop);

    if (status != 0)
        return error_set(err, "cannot start an event loop: %s", uv_strerror(status));

    bool is_complete = examine_all(doctor, err);
    uv_loop_close(&doctor->loop);
    map_release(&doctor->reported);
    return is_complete;
}

static enum outcome doctor(const struct arguments *arguments, struct logbook *logbook)
{
    const struct plan_request request = pipeline_request(arguments);
    uint64_t timeout_ms = arguments_number(arguments, &timeout_flag);
    struct doctor self = {.timeout_ms = timeout_ms ? timeout_ms : DEFAULT_TIMEOUT_MS};
    struct plan *plan;
    struct error err;
    enum outcome outcome = pipeline_load(&request, &logbook->log, &plan);

    if (outcome == OUTCOME_FINE) {
        self.options = &plan->sources;
        bool is_complete = run_doctor(&self, &err);

        if (!is_complete)
            log_say(&logbook->log, LOG_LEVEL_ERROR, "%s", err.message);
        outcome = is_complete && !self.has_broken ? OUTCOME_FINE : OUTCOME_FAILED;
    }
    plan_free(plan);
    return outcome;
}

static const struct flag *const flags[] = {&timeout_flag, &proc_root_flag, NULL};

const struct command doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "what works on this machine, what does not, and the repair",
    .description =
        "Tries each source of counters, and looks for the usual faults: on Windows a disabled\n"
        "provider, a broken name table or missing rights; on Linux a hidden /proc or a dead\n"
        "mount. It changes no setting. Run it as the account that the agent runs as, and run the\n"
        "repairs as an administrator. The exit status is 1 if something is broken.\n",
    .examples = "tacho doctor\n",
    .flags = flags,
    .run = doctor,
};
