/* The parameters of a request to the API, decoded and checked. Any thread. */
#pragma once
#include "web/archive.h"

/* Start as `{0}`. */
struct api_parameters {
    struct archive_choice choice; /* with the defaults filled in */

    /* Private. */
    struct path *paths;
    size_t path_capacity;
    struct buffer texts;
};

/* Those that it does not know are ignored. Release it even after a failure. */
bool parameters_read(struct api_parameters *parameters, struct text query, bool needs_path,
                     struct error *err);
void parameters_release(struct api_parameters *parameters);
