/* Counter paths: [\\host]\Object[(parent/instance#n)]\Counter, in any letter case, with `*`
 * anywhere. Nothing in a path is ever escaped. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

enum { PATH_MAX_SIZE = 2048 }; /* bytes; PDH allows as many characters */

struct path {
    struct text host; /* empty for any */
    struct text object;
    struct text instance; /* empty for any, and for an object that has none */
    struct text counter;
};

/* The parts point into the text. The error shows the text and what is wrong with it. */
bool path_parse(struct text text, struct path *path, struct error *err);

/* Writes it on one line, with each control character as `stand_in`. With `*` for that, what is
 * written selects the same series again. */
void path_add(struct buffer *buffer, struct path path, char stand_in);

/* The same for paths that differ only in letter case. */
uint64_t path_hash(struct path path);

bool path_selects_host(struct path path, const char *host);
bool path_selects_all_instances(struct path path);
/* Whether it selects just the instance whose name it spells out, so that a hash can find that. */
bool path_names_one_instance(struct path path);
/* `(w3wp)` and `(w3wp#0)` select only the first of that name, and `(w3wp#*)` all of them. */
bool path_selects_instance(struct path path, struct text name);
