/* The folder $TACHO_STAGE, through whose files a test directs the stand-ins and hears from them.
 * Without that variable every file is missing. */
#pragma once

#include <stdbool.h>
#include <windows.h>

/* The environment variable that holds the PerfTime100nSec of the block that was last replayed. */
#define STAGE_TIME_VARIABLE L"TACHO_STAGE_TIME"

bool stage_path(const wchar_t *name, wchar_t path[MAX_PATH]);
bool stage_has(const wchar_t *name);
/* The whole file and two more zero bytes, for the caller to free. NULL if it is missing. */
void *stage_read(const wchar_t *name, DWORD *size);
/* Adds a line to the file `calls`. */
void stage_log(const char *what, const wchar_t *detail);
