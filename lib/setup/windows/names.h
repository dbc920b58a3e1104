/* An object's names and help in Windows' own tables, by way of lodctr's functions. */
#pragma once
#include "setup/windows/files.h"

/* Writes the two files that tacho_names_load needs. */
bool tacho_names_write(const struct setup_files *files, const struct declaration *declaration,
                       struct reason *reason);

/* The service's key must exist, and have no names loaded. Windows adds `First Counter` to it. */
bool tacho_names_load(const struct setup_files *files, struct reason *reason);
bool tacho_names_unload(const wchar_t *service, struct reason *reason);
