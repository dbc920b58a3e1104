/* Paths and selections from their text, which must be right. */
#pragma once
#include "model/selection.h"
#include "support/unit.h"

/* It borrows the text. */
struct path paths_parse(const char *text);
/* An interval of 0 excludes. */
void paths_add(struct selection *selection, const char *path, uint64_t interval_ms);
/* A new selection of the paths between `|`. Each is read every second, or every minute if it starts
 * with "slow ". One that starts with "not " excludes. */
struct selection *paths_select(const char *paths);
