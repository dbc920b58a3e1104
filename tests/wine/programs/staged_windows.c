/* Stand-ins for answers that Wine cannot give, linked into tacho_staged.exe alone. Each takes the
 * place of an imported function, and goes by the files of the stage:
 *
 *   Counter.en, Help.en, Counter.local, Help.local   the name tables
 *   busy        every other query of performance data gets ERROR_BUSY
 *   denied      every one gets ERROR_ACCESS_DENIED
 *   outsider    the account is in no group
 *   unelevated  likewise, for the one process that finds this file and takes it away
 *   pinned      the path of tacho's counter DLL, which is then treated as Windows treats one
 *   pdh.dll     is loaded in place of the system's */
#include "stage.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <winperf.h>

/* Declares real_NAME, and makes the program's calls go to staged_NAME. */
#define STAGE(name)                                                      \
    extern __typeof__(name) *real_##name __asm__("__real___imp_" #name); \
    static __typeof__(name) staged_##name;                               \
    __typeof__(name) *wrapped_##name __asm__("__wrap___imp_" #name) = staged_##name

STAGE(RegQueryValueExW);
STAGE(RegCloseKey);
STAGE(LoadLibraryExW);
STAGE(GetUserDefaultUILanguage);
STAGE(CheckTokenMembership);

static LSTATUS read_table(const wchar_t *name, const wchar_t *language, BYTE *data, DWORD *size)
{
    wchar_t file[64];
    DWORD room = *size;

    swprintf(file, ARRAYSIZE(file), L"%ls.%ls", name, language);

    void *table = stage_read(file, size);
    LSTATUS status = !table ? ERROR_FILE_NOT_FOUND : *size > room ? ERROR_MORE_DATA : ERROR_SUCCESS;
    if (status == ERROR_SUCCESS)
        memcpy(data, table, *size);
    free(table);
    return status;
}

static void restore_recorded_time(void *data)
{
    PERF_DATA_BLOCK *block = data;
    wchar_t time[32];

    if (GetEnvironmentVariableW(STAGE_TIME_VARIABLE, time, ARRAYSIZE(time)))
        block->PerfTime100nSec.QuadPart = wcstoll(time, NULL, 10);
}

/* Wine unloads a DLL after each query, so it could remember nothing. */
static void pin_provider(const wchar_t *path)
{
    static HMODULE library;

    if (!library && (library = real_LoadLibraryExW(path, NULL, 0)))
        ((PM_OPEN_PROC *)(void (*)(void))GetProcAddress(library, "tacho_provider_open"))(NULL);
}

/* Wine puts the objects this far behind the header, and leaves that out of its sizes. */
enum { WINE_GAP = 88 };

static LSTATUS query_data(LPCWSTR name, DWORD *type, BYTE *data, DWORD *size)
{
    wchar_t *pinned = stage_read(L"pinned", &(DWORD){0});

    if (!pinned)
        return real_RegQueryValueExW(HKEY_PERFORMANCE_DATA, name, NULL, type, data, size);
    pin_provider(pinned);
    free(pinned);
    *size -= WINE_GAP;

    LSTATUS status = real_RegQueryValueExW(HKEY_PERFORMANCE_DATA, name, NULL, type, data, size);
    if (status == ERROR_SUCCESS) {
        DWORD start = ((PERF_DATA_BLOCK *)(void *)data)->HeaderLength;

        memmove(data + start, data + start + WINE_GAP, *size - start);
    }
    return status;
}

static LSTATUS WINAPI staged_RegQueryValueExW(HKEY key, LPCWSTR name, DWORD *reserved, DWORD *type,
                                              BYTE *data, DWORD *size)
{
    static bool was_busy;

    if (key == HKEY_PERFORMANCE_TEXT || key == HKEY_PERFORMANCE_NLSTEXT)
        return read_table(name, key == HKEY_PERFORMANCE_TEXT ? L"en" : L"local", data, size);
    if (key != HKEY_PERFORMANCE_DATA)
        return real_RegQueryValueExW(key, name, reserved, type, data, size);
    if (stage_has(L"denied"))
        return ERROR_ACCESS_DENIED;
    if (stage_has(L"insatiable"))
        return ERROR_MORE_DATA;
    was_busy = !was_busy && stage_has(L"busy");
    if (was_busy)
        return ERROR_BUSY;

    LSTATUS status = query_data(name, type, data, size);
    if (status == ERROR_SUCCESS)
        restore_recorded_time(data);
    if (status == ERROR_MORE_DATA) {
        stage_log("too-small", name);
        *size = 7; /* Microsoft calls it undefined */
    }
    return status;
}

static LSTATUS WINAPI staged_RegCloseKey(HKEY key)
{
    if (key == HKEY_PERFORMANCE_DATA)
        stage_log("close", L"");
    return real_RegCloseKey(key);
}

static HMODULE WINAPI staged_LoadLibraryExW(LPCWSTR path, HANDLE file, DWORD flags)
{
    const wchar_t *name = wcsrchr(path, L'\\');
    wchar_t stand_in[MAX_PATH];

    if (name && wcscmp(name, L"\\pdh.dll") == 0) {
        stage_log("load", name + 1);
        if (stage_has(L"pdh.dll") && stage_path(L"pdh.dll", stand_in))
            path = stand_in;
    }
    if (name && wcscmp(name, L"\\shell32.dll") == 0)
        stage_log("load", name + 1);
    return real_LoadLibraryExW(path, file, flags);
}

static LANGID WINAPI staged_GetUserDefaultUILanguage(void)
{
    return stage_has(L"Counter.local") ? MAKELANGID(LANG_GERMAN, SUBLANG_GERMAN)
                                       : real_GetUserDefaultUILanguage();
}

static BOOL WINAPI staged_CheckTokenMembership(HANDLE token, PSID sid, BOOL *is_member)
{
    wchar_t path[MAX_PATH];

    *is_member = FALSE;
    return stage_has(L"outsider") || (stage_path(L"unelevated", path) && DeleteFileW(path)) ||
           real_CheckTokenMembership(token, sid, is_member);
}
