/* A series as Application Insights sees it. Its output and the table `customMetrics` agree by
 * using this. */
#pragma once
#include "model/round.h"

#define DIMENSIONS_DEFAULT_ROLE "tacho"

/* What goes before a label's name, so that it is not taken for another dimension. Mostly "". */
const char *dimensions_prefix(struct text label);
/* Adds the object, the instance and its labels, in the form of an instance's labels. */
void dimensions_add(struct buffer *labels, const struct series *series);
