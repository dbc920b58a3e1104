/* One object of applications': the counters that any of its instances has declared, the instances
 * that it has now, and their `_Total`. */
#pragma once
#include "sources/apps/app_reader.h"
#include "sources/apps/copy.h"

/* What is left of an account's APP_MAX_COUNTERS and APP_MAX_SCHEMAS. */
struct allowance {
    size_t counters;
    size_t schemas;
};

struct app_object;
struct member;

/* Copies the name. NULL when out of memory. */
struct app_object *app_object_new(const char *name);
/* Its members must have left. */
void app_object_free(struct app_object *object);

/* Makes the copy an instance of the object, which borrows it and the owner's name until it leaves.
 * Counters that are new to the object are paid for from the allowance. NULL on failure. */
struct member *app_object_join(struct app_object *object, const struct copy *copy,
                               const char *owner, struct allowance *allowance, struct error *err);
/* Accepts NULL. */
void app_object_leave(struct member *member);

/* Gives the listener the members' latest sums, if there are members. began_ns is from before the
 * folder was listed. */
void app_object_show(struct app_object *object, const struct app_listener *listener,
                     uint64_t began_ns);
