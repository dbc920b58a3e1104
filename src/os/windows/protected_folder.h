/* A folder that only administrators control, in a place such as %ProgramData% where any user may
 * have made it first. */
#pragma once
#include "base/error.h"

/* Makes the folder or takes over the one that is there, with Administrators as its owner. They and
 * SYSTEM get full control, and others only what `grants` gives, as ACEs in SDDL. Refuses a folder
 * that is a link or another user's; and with `checks_entries`, one that holds such a thing. */
bool protected_folder_claim(const char *path, const char *grants, bool checks_entries,
                            struct error *err);
