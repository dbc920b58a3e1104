/* The pipeline on this machine: sampler, then outputs, until the task is done or a signal says to
 * stop. */
#pragma once
#include "agent/task.h"

/* Takes over the plan, which has no mistakes. Whatever fails is logged. */
enum outcome agent_run(struct plan *plan, const struct task *task, struct logbook *logbook);
