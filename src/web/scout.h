/* Answers the API's `tree` for this machine: with what the agent collects, and if it explores, with
 * all else that there is. For that it reads sources of its own, as `tacho list` does, and only when
 * it is asked. Loop thread only. */
#pragma once
#include "agent/agent.h"
#include "web/errands.h"

struct scout;

/* Uses the errands' workers. NULL when out of memory. */
struct scout *scout_open(uv_loop_t *loop, struct agent *agent, struct errands *errands,
                         bool explores);
/* Before the workers are closed. Accepts NULL. */
void scout_close(struct scout *scout);

/* Takes over the dialog. */
void scout_ask(struct scout *scout, struct dialog *dialog);
