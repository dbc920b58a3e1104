/* The built-in counter sets: the files of sets/, embedded when tacho is built. */
#pragma once
#include "base/buffer.h"

struct set {
    const char *name;
    const char *file;    /* where it lies in tacho's source */
    const char *content; /* the file's lines, with its comments blanked */
};

/* In any letter case. NULL if there is none. */
const struct set *sets_find(struct text name);
/* The name that was most likely meant; empty if none is near. */
struct text sets_nearest(struct text typed);
/* Adds "aspnet, dotnet, …". */
void sets_add_names(struct buffer *buffer);
