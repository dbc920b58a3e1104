/* The live streams that are open, and under `view` the collections that they start. While there is
 * none it does nothing. Loop thread only. */
#pragma once
#include "agent/agent.h"
#include "web/dialog.h"

enum { LIVE_MAX_STREAMS = 16 };

struct live;

/* NULL when out of memory. */
struct live *live_open(uv_loop_t *loop, struct agent *agent, bool may_collect);
/* Run the loop afterwards to finish closing. Accepts NULL. */
void live_close(struct live *live);

/* Takes over the dialog. Not for a sink's `send`, since it may change the selection. */
void live_add(struct live *live, struct dialog *dialog);
void live_send(struct live *live, const struct round *round);
