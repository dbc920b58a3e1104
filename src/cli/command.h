/* A command of the program, and the flags that it takes. Each is a table, from which both the
 * parser and --help work. */
#pragma once
#include "agent/task.h"

struct flag {
    const char *name;       /* "--interval" */
    char letter;            /* 'i', or 0 */
    const char *value_name; /* "TIME"; NULL if it takes no value */
    const char *help;
    /* Either it is a setting, which a config could give too, and is checked with the plan; */
    struct flag_target target;
    /* or it is the command's own, and its value is checked by this, less key and offset. */
    struct option_def option;
};

struct arguments;

struct command {
    const char *name;
    const char *operands; /* for the usage line: "[PATH...]" */
    size_t max_operands;
    const struct flag *operand_flag; /* if not NULL, a plain argument is a value of this flag */
    const char *summary;             /* one line */
    const char *description;         /* lines that end in \n */
    const char *examples;            /* likewise */
    const struct flag *const *flags; /* ended by NULL */
    enum outcome (*run)(const struct arguments *arguments, struct logbook *logbook);
};

/* Logs the cause as an error. Inline, so that the analyser sees the outcome. */
static inline enum outcome command_fail(struct log *log, const char *cause)
{
    log_say(log, LOG_LEVEL_ERROR, "%s", cause);
    return OUTCOME_FAILED;
}

/* Ended by NULL, in the order of --help. */
extern const struct command *const commands[];

extern const struct command list_command;
extern const struct command watch_command;
extern const struct command run_command;
extern const struct command check_command;
extern const struct command doctor_command;
extern const struct command record_command;
extern const struct command convert_command;
extern const struct command info_command;
extern const struct command query_command;
extern const struct command report_command;
extern const struct command view_command;
extern const struct command dump_command;
extern const struct command service_command;
extern const struct command provider_command;

/* The flags that several commands take. */
extern const struct flag counter_flag;
extern const struct flag set_flag;
extern const struct flag exclude_flag;
extern const struct flag config_flag;
extern const struct flag from_flag;
extern const struct flag format_flag;
extern const struct flag force_flag;
extern const struct flag interval_flag;
extern const struct flag samples_flag;
extern const struct flag for_flag;
extern const struct flag host_flag;
extern const struct flag proc_root_flag;
extern const struct flag provider_flag;
extern const struct flag to_flag;
extern const struct flag listen_flag;
extern const struct flag names_flag;
extern const struct flag history_flag;
extern const struct flag spool_flag;
extern const struct flag log_level_flag;
extern const struct flag log_file_flag;
