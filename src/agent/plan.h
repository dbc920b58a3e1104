/* What to run, checked and with every default filled in: made from a config file, flags, or both.
 */
#pragma once
#include "agent/logbook.h"
#include "agent/outputs.h"
#include "config/flags.h"
#include "sinks/metrics/metric.h"
#include "sources/source.h"

/* What a plan says of its web server. */
struct serving {
    const struct setting *listen;
    const struct setting *token; /* or NULL */
    enum metric_names names;
    uint64_t interval_ms; /* between rounds */
};

struct plan_request {
    const char *config_path; /* or NULL */
    const struct flag_value *flags;
    size_t flag_count;
    const char *default_set;            /* when nothing is selected; NULL selects everything */
    const char *default_log_file;       /* NULL for standard error */
    const char *const *perftap_options; /* of its installer, in place of a config */
    size_t perftap_option_count;
    bool is_from_file; /* paths may name other hosts */
    bool flags_choose; /* paths that flags give replace the config's, and do not add to them */
    /* Makes an output of `listen`, as sink_plan_read does of `send`. The server lies above the
     * agent, which therefore cannot name it. */
    bool (*read_server)(struct settings *settings, const struct serving *serving,
                        struct sink_plan *plan);
};

struct plan {
    struct settings *settings; /* holds the mistakes, and all that the other fields point to */
    struct selection *selection;
    const char *host;
    uint64_t duration_ms; /* 0 for no end */
    struct source_options sources;
    struct log_options log;
    struct spool_options spool;
    struct sink_plan outputs[OUTPUTS_MAX];
    size_t output_count;
    const char *history_path; /* of the output that is the history, or NULL */
};

/* Reads files, so it can block. Any thread. A plan with mistakes cannot be run, but holds all that
 * was right. NULL only when out of memory. */
struct plan *plan_load(const struct plan_request *request);
void plan_free(struct plan *plan);

/* Logs the mistakes and the warnings. False if there are mistakes. */
bool plan_report(const struct plan *plan, struct log *log);
