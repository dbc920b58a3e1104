#include "setup/windows/system.h"

#include <string.h>
#include <wchar.h>

/* Room for three bytes a character, so that nothing fails to fit. */
enum { MAX_CAUSE_LENGTH = 200, UTF8_ROOM = 3 * MAX_PATH + 1 };

static void narrow(const wchar_t *wide, char text[UTF8_ROOM])
{
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, (int)wcsnlen(wide, MAX_PATH), text,
                                   UTF8_ROOM - 1, NULL, NULL);

    text[size] = '\0';
}

bool tacho_setup_fail(struct reason *reason, DWORD code, const char *what, const wchar_t *subject)
{
    const DWORD flags =
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    wchar_t wide_cause[MAX_CAUSE_LENGTH];
    char name[UTF8_ROOM], cause[UTF8_ROOM];
    DWORD length = FormatMessageW(flags, NULL, code, 0, wide_cause, MAX_CAUSE_LENGTH, NULL);

    while (length > 0 && wcschr(L" .\r\n", wide_cause[length - 1]))
        length--;
    wide_cause[length] = L'\0';
    narrow(wide_cause, cause);
    narrow(subject, name);
    return reason_set(reason, "%s %s: %s (error %lu)", what, name,
                      length > 0 ? cause : "Windows refuses", code);
}

HMODULE tacho_setup_load(const wchar_t *library, const char *function, void *pointer_address,
                         struct reason *reason)
{
    wchar_t folder[MAX_PATH] = L"", path[2 * MAX_PATH];
    HMODULE module = NULL;
    FARPROC found = NULL;

    if (GetSystemDirectoryW(folder, MAX_PATH) &&
        swprintf(path, ARRAYSIZE(path), L"%ls\\%ls", folder, library) > 0 &&
        (module = LoadLibraryExW(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH)))
        found = GetProcAddress(module, function);
    if (!found) {
        tacho_setup_fail(reason, GetLastError(), "cannot load", library);
        if (module)
            FreeLibrary(module);
        return NULL;
    }
    memcpy(pointer_address, &found, sizeof found);
    return module;
}
