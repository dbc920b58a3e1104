/* A series' host, instance and labels as tags, for the protocols that have them. */
#pragma once
#include "model/round.h"

struct tag_syntax {
    const char *before_first;
    const char *before_next;
    char before_value;
    /* Keys that mean something to the receiver, ended by NULL. A label that would take one of
     * these, `host` or `instance` gets `label_` in front. */
    const char *const *reserved_keys;
    /* Both add at least one character, whatever they are given. */
    void (*add_key)(struct buffer *buffer, struct text key);
    void (*add_value)(struct buffer *buffer, struct text value);
};

enum { TAG_MAX_SIZE = 200, TAG_MAX_KEY = 80 }; /* bytes; longer ones are shortened */

void tags_add(struct buffer *buffer, const struct series *series, const struct tag_syntax *syntax);
