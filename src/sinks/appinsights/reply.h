/* What Application Insights' replies mean. */
#pragma once
#include "sinks/delivery/verdict.h"

/* The body is items, one a line. An item stands for as many values as its `count`. */
struct verdict appinsights_judge(const struct hearing *hearing);
