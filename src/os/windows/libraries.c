#include "os/windows/libraries.h"

#include "os/windows/win32.h"

#include <delayimp.h>
#include <stdio.h>
#include <stdlib.h>

static FARPROC WINAPI load_delayed(unsigned step, DelayLoadInfo *import)
{
    struct error err;

    if (step != dliNotePreLoadLibrary)
        return NULL;

    HMODULE library = win32_load_system_library(import->szDll, &err);
    if (library)
        return (FARPROC)(uintptr_t)library;
    /* The caller cannot be told, and NULL would start the very search that this is to prevent. */
    fprintf(stderr, "tacho: %s\n", err.message);
    fflush(stderr);
    abort();
}

#ifdef _MSC_VER
const
#endif
    /* NOLINTNEXTLINE: the name and the type are the linker's. */
    PfnDliHook __pfnDliNotifyHook2 = load_delayed;

/* SetDefaultDllDirectories would do more: it would keep other vendors' counter DLLs from finding
 * their own libraries through PATH. */
void libraries_prefer_system(void)
{
    enum { IMAGE_LOAD_POLICY = 10, PREFER_SYSTEM32_IMAGES = 1 << 2 };
    BOOL(WINAPI * set_policy)(int policy, void *value, SIZE_T size);
    DWORD flags = PREFER_SYSTEM32_IMAGES;

    if (win32_find_function(GetModuleHandleW(L"kernel32.dll"), "SetProcessMitigationPolicy",
                            &set_policy))
        set_policy(IMAGE_LOAD_POLICY, &flags, sizeof flags);
}
