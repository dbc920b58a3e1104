/* What the commands that run the pipeline share: from arguments to a plan, and from there to the
 * outcome. */
#pragma once
#include "cli/arguments.h"

/* With the first plain argument as the config. */
struct plan_request pipeline_request(const struct arguments *arguments);

/* Loads the plan and logs its mistakes and warnings. With mistakes, the outcome is wrong usage if
 * one is in a flag. The plan is the caller's either way, and may then be NULL. */
enum outcome pipeline_load(const struct plan_request *request, struct log *log, struct plan **plan);

/* Runs the task, with the limits that the arguments give, on this machine or on --from's file.
 * Takes over the plan. */
enum outcome pipeline_run(const struct arguments *arguments, struct plan *plan, struct task task,
                          struct logbook *logbook);

/* For a command whose plain arguments are files: pipeline_load. */
enum outcome pipeline_load_for_files(const struct arguments *arguments, struct log *log,
                                     struct plan **plan);
/* Whether its flags leave out or change something of a recording. */
bool pipeline_chooses_part(const struct arguments *arguments);
/* Loads the plan and plays the files. */
enum outcome pipeline_play(const struct arguments *arguments, const char *const *paths,
                           size_t count, const struct task *task, struct log *log);

/* pipeline_load and pipeline_run in one. */
enum outcome pipeline_load_and_run(const struct arguments *arguments,
                                   const struct plan_request *request, struct task task,
                                   struct logbook *logbook);
