/* What the steps of an installation share. */
#pragma once
#include "setup/setup.h"

#include <windows.h>

/* Sets the reason to "WHAT SUBJECT: the system's text (error N)", and returns false. */
bool tacho_setup_fail(struct reason *reason, DWORD code, const char *what, const wchar_t *subject);

/* Loads a DLL from System32, and stores its function in the pointer at `pointer_address`. Release
 * it with FreeLibrary. So an application that installs nothing loads nothing. */
HMODULE tacho_setup_load(const wchar_t *library, const char *function, void *pointer_address,
                         struct reason *reason);
