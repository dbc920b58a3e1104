/* What the live source needs to know about this machine's name tables. */
#pragma once
#include "formats/perf_schemas.h"
#include "model/reading.h"
#include "sources/registry.h"

/* Reads the tables anew. False if the English names cannot be had whole; what could is kept. */
bool names_load(struct perf_names *names, struct registry *registry, struct error *err);
/* Whether the English table names the objects that every Windows has. */
bool names_are_sound(const struct perf_names *names);

/* The index of a name in the machine's language, or 0. Of several, the one that is likeliest to be
 * a counter of the object with that index. */
uint32_t names_find_local(const struct perf_names *names, const char *local_name,
                          uint32_t object_index);
/* The help for the name with this index, or NULL. */
const char *names_help(const struct perf_names *names, uint32_t index);

/* For each path whose object is not in the table, tells the reading of the nearest name that is,
 * so that a typing mistake gets a hint without any provider being run. */
void names_offer_hints(const struct perf_names *names, struct perf_schemas *schemas,
                       struct reading *reading);
