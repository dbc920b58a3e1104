/* Reads a map of settings into a struct, by a table that says what each key takes. */
#pragma once
#include "config/settings.h"

#include <stddef.h>

/* With the type of the field that each kind fills. */
enum option_kind {
    OPTION_TEXT,     /* const char *, which may be empty */
    OPTION_NAME,     /* const char *, which may not */
    OPTION_FLAG,     /* bool */
    OPTION_COUNT,    /* uint64_t */
    OPTION_DURATION, /* uint64_t, in milliseconds */
    OPTION_SIZE,     /* uint64_t, in bytes */
    OPTION_CHOICE,   /* int, the position in `choices` */
    OPTION_LIST,     /* const struct setting *, the first item; a lone value is a list of one */
    OPTION_MAP,      /* const struct setting * */
};

/* A table ends with a row whose key is NULL. */
struct option_def {
    const char *key;
    enum option_kind kind;
    size_t offset;              /* of its field */
    uint64_t min, max;          /* for numbers; for text, max is a size in bytes, or 0 */
    const char *const *choices; /* ended by NULL */
};

/* A table and the struct that it fills. */
struct option_group {
    const struct option_def *options;
    void *values;
};

/* Fills the fields of the keys that the map has, and leaves the others at their defaults; texts
 * point into the settings. A wrong value, a key given twice and a key that no group has are
 * mistakes, and give false, as does a map that is incomplete. The map may be NULL. */
bool options_read(struct settings *settings, const struct setting *map,
                  const struct option_group *groups, size_t group_count);
