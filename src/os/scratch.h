/* A private temporary folder, for one file and whatever its writer puts beside it. Any thread;
 * every call can block. */
#pragma once
#include "base/error.h"

struct scratch;

/* Also removes the folders that this user's killed processes have left. */
struct scratch *scratch_open(const char *file_name, struct error *err);
/* Removes the folder and its files. Accepts NULL. */
void scratch_close(struct scratch *scratch);

/* The path of the file, which is not created. */
const char *scratch_file(const struct scratch *scratch);
