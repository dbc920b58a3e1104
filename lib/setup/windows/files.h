/* The files of registered objects, in %ProgramFiles%\tacho-providers. Whoever could change a
 * counter DLL would run code in WMI, so only administrators can write there. */
#pragma once
#include "setup/windows/system.h"

struct setup_files {
    wchar_t folder[MAX_PATH];
    wchar_t dll[MAX_PATH];
    wchar_t ini[MAX_PATH];
    wchar_t symbols[MAX_PATH];
};

/* These two need no rights. */
bool tacho_files_find(struct setup_files *files, const wchar_t *service, struct reason *reason);
bool tacho_files_holds(const wchar_t *path, const void *content, size_t size);

bool tacho_files_make_folder(const struct setup_files *files, struct reason *reason);
/* A DLL that some process has loaded is replaced, or removed, too: it is renamed, and deleted at
 * the next boot. */
bool tacho_files_write(const wchar_t *path, const void *content, size_t size,
                       struct reason *reason);
/* The folder goes with the last object's files. */
bool tacho_files_remove(const struct setup_files *files, struct reason *reason);
