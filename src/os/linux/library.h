/* Shared libraries that are loaded only when they are wanted. */
#pragma once
#include "base/error.h"

#include <uv.h>

struct library_function {
    const char *name;
    size_t offset; /* of its pointer, in the table */
};

/* Fills the table from a list that ends with `{0}`. After a failure there is nothing to close, and
 * err has the loader's own words. */
bool library_load(uv_lib_t *handle, const char *file, const struct library_function *functions,
                  void *table, struct error *err);
