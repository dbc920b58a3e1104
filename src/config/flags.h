/* Command-line flags as settings. */
#pragma once
#include "config/settings.h"

/* Where in the tree a flag's value goes. */
struct flag_target {
    const char *group; /* the top-level map or list that holds it; NULL for the top level itself */
    const char *key;   /* in a list, the one key of the item; NULL for a bare item */
    bool is_list;
};

struct flag_value {
    const char *flag; /* as it is named in messages: "--interval" */
    struct flag_target target;
    const char *text;
};

/* A flag replaces what a config gave for its key, or adds to its list. */
void flags_apply(struct settings *settings, const struct flag_value *values, size_t count);
