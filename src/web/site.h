/* The web server as one of the agent's outputs: it is given rounds, and serves the latest. */
#pragma once
#include "agent/plan.h"

/* The `read_server` of a plan_request. */
bool site_read(struct settings *settings, const struct serving *serving, struct sink_plan *plan);
