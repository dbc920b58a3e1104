/* The pipeline on this machine: sampler, then outputs, until the task is done or a signal says to
 * stop. */
#pragma once
#include "agent/task.h"

/* Takes over the plan, which has no mistakes. Whatever fails is logged. */
enum outcome agent_run(struct plan *plan, const struct task *task, struct logbook *logbook);

/* For the web server, which is one of the agent's outputs, once it is open and until it is closed.
 * A reload can replace either. Loop thread only. */
struct agent;
const struct plan *agent_plan(const struct agent *agent);
struct sampler *agent_sampler(const struct agent *agent);
