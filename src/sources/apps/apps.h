/* The source of what applications publish with libtacho. */
#pragma once
#include "sources/diagnosis.h"

extern const struct source_class apps_source;

/* For `tacho doctor`: whether an application could publish, and be read. */
void apps_check(const struct source_options *options, struct findings *findings);
