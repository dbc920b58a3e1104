/* What the API's `status` says. Loop thread only. */
#pragma once
#include "agent/health.h"

/* Adds the JSON object. The health is NULL for a file. */
void status_add(struct buffer *json, const struct health *health);
