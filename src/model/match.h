/* A selection applied to one object of one host. The names of the object and of its counters are
 * matched once, here; only instances' names are matched later. */
#pragma once
#include "model/schema.h"
#include "model/selection.h"

struct match;

/* The selection must outlive it. NULL when out of memory. */
struct match *match_new(const struct selection *selection, const char *host,
                        const struct schema *schema);
void match_free(struct match *match);

/* The intervals at which anything of the object may be wanted. */
uint32_t match_object(const struct match *match);
/* The intervals at which some instance may be wanted for this counter. */
uint32_t match_counter(const struct match *match, size_t counter);
/* The intervals at which anything may be wanted of the instances that do not have this name. */
uint32_t match_others(const struct match *match, struct text name);
/* For each counter, the one interval at which this instance's series is wanted, or 0. The array
 * is valid until the next call. The name is empty for an object without instances. */
const uint32_t *match_instance(struct match *match, struct text name);
/* For each counter, whether a path without a wildcard in its instance selects the instance that
 * match_instance was last asked about. */
const bool *match_named(const struct match *match);

/* What a path means for the names in a schema, and for their aliases. */
bool match_names_object(struct path path, const struct schema *schema);
bool match_names_counter(struct path path, const struct counter_def *counter);
/* As path_selects_instance. But where the instances are parts of applications, named
 * application/part, a path that selects the application selects all its parts too. */
bool match_names_instance(struct path path, const struct schema *schema, struct text name);
bool match_has_parts(const struct schema *schema);
