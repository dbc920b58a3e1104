/* One object as PDH gives it: its schema, and a query of the counters that have been wanted. */
#pragma once
#include "formats/perf_schemas.h"
#include "sources/windows/pdh/library.h"
#include "sources/windows/portable/routes.h"

/* What all objects share. */
struct pdh_context {
    struct pdh *pdh;
    const struct perf_names *names;
    struct perf_schemas schemas;
    struct perf_rows rows;
    struct columns columns;
};

struct pdh_object;

/* NULL if PDH does not have it. */
struct pdh_object *pdh_object_open(struct pdh_context *context, const struct route *route);
/* Accepts NULL. */
void pdh_object_close(struct pdh_context *context, struct pdh_object *object);

/* False if counters are wanted and PDH has no data for any, as when there is no instance. */
bool pdh_object_read(struct pdh_context *context, struct pdh_object *object,
                     struct reading *reading);
