#include "cli/command.h"

#include "config/collect.h"
#include "sinks/print/print.h"

const struct command *const commands[] = {
    &list_command,   &watch_command,   &run_command,     &check_command,    &doctor_command,
    &record_command, &convert_command, &info_command,    &query_command,    &view_command,
    &report_command, &dump_command,    &service_command, &provider_command, NULL,
};

const struct flag counter_flag = {
    "--counter", 'c', "PATH", "a counter path; repeatable", {"collect", "path", true}};
const struct flag set_flag = {"--set",
                              0,
                              "NAME|FILE",
                              "a built-in set or a .counters file; repeatable",
                              {"collect", "set", true}};
const struct flag exclude_flag = {"--exclude",
                                  0,
                                  "PATH",
                                  "leave out what this path matches; repeatable",
                                  {"exclude", NULL, true}};
const struct flag config_flag = {"--config", 0, "FILE",
                                 "take synthetic objects from it, and paths if none is given",
                                 .option = {.kind = OPTION_NAME}};
const struct flag format_flag = {"--format", 0, "FORMAT", "table (the default), csv, tsv or json",
                                 .option = {.kind = OPTION_CHOICE, .choices = print_format_names}};
const struct flag force_flag = {"--force", 0, NULL, "overwrite that file"};
const struct flag from_flag = {"--from", 0, "FILE",
                               "read a file, not this machine; - is standard input",
                               .option = {.kind = OPTION_NAME}};
const struct flag interval_flag = {"--interval",
                                   'i',
                                   "TIME",
                                   "between rounds: 500ms, 5s, 2m, 00:00:05; at least 100ms",
                                   {NULL, "interval"}};
const struct flag samples_flag = {"--samples", 'n', "N", "stop after N rounds",
                                  .option = {.kind = OPTION_COUNT, .min = 1, .max = UINT32_MAX}};
const struct flag for_flag = {
    "--for", 0, "TIME", "stop after that long",
    .option = {.kind = OPTION_DURATION, .min = 1, .max = COLLECT_MAX_DURATION_MS}};
const struct flag host_flag = {
    "--host", 0, "NAME", "the name that this machine goes by", {NULL, "host"}};
const struct flag proc_root_flag = {
    "--proc-root", 0, "DIR", "where Linux's /proc is", {NULL, "proc_root"}};
const struct flag provider_flag = {
    "--provider", 0, "NAME", "on Windows, use only registry, pdh or native", {NULL, "provider"}};
const struct flag to_flag = {"--to", 0, "URL", "send there; repeatable", {"send", "url", true}};
const struct flag listen_flag = {"--listen",
                                 0,
                                 "ADDR:PORT",
                                 "serve /metrics and the page; a bare port is on loopback",
                                 {NULL, "listen"}};
const struct flag names_flag = {
    "--names", 0, "NAMES", "of metrics: tacho (the default) or windows_exporter", {NULL, "names"}};
const struct flag history_flag = {
    "--history", 0, "FILE", "keep the last 7 days in this recording", {"history", "file"}};
const struct flag spool_flag = {
    "--spool", 0, "DIR", "keep on disk what a receiver has not taken", {"spool", "dir"}};
const struct flag log_level_flag = {
    "--log-level", 0, "LEVEL", "error, warning, info (the default) or debug", {"log", "level"}};
const struct flag log_file_flag = {
    "--log-file", 0, "FILE", "log to a rotating file, not to standard error", {"log", "file"}};
