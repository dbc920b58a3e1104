/* A stand-in for loadperf.dll, whose functions do nothing under Wine. It does what Microsoft says
 * of lodctr and unlodctr, and refuses what they are said to refuse.
 *
 * The English texts go to the stage's Counter.en and Help.en, where tacho_staged.exe finds them,
 * and stay there. While the stage has `refuse`, loading fails. */
#include "stage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define PERFLIB_KEY L"SOFTWARE\\Microsoft\\Windows NT\\CurrentVersion\\Perflib"
#define SERVICE_KEY L"SYSTEM\\CurrentControlSet\\Services\\%ls\\Performance"

enum { LAST_OF_WINDOWS = 20000, MAX_TEXT = 2048 };

/* NOLINTBEGIN(readability-identifier-naming): Windows gives the names */
__declspec(dllexport) DWORD WINAPI LoadPerfCounterTextStringsW(const wchar_t *line, BOOL is_quiet);
__declspec(dllexport) DWORD WINAPI
    UnloadPerfCounterTextStringsW(const wchar_t *line, BOOL is_quiet);
/* NOLINTEND(readability-identifier-naming) */

static const wchar_t *const index_names[] = {L"First Counter", L"First Help", L"Last Counter",
                                             L"Last Help"};

static DWORD read_number(const wchar_t *key, const wchar_t *name, DWORD otherwise)
{
    DWORD value, size = sizeof value;

    return RegGetValueW(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_DWORD, NULL, &value, &size)
               ? otherwise
               : value;
}

static void write_number(const wchar_t *key, const wchar_t *name, DWORD value)
{
    RegSetKeyValueW(HKEY_LOCAL_MACHINE, key, name, REG_DWORD, &value, sizeof value);
}

static void take_argument(const wchar_t *line, wchar_t argument[MAX_PATH])
{
    line += wcscspn(line, L" ");
    line += wcsspn(line, L" ");

    bool is_quoted = *line == L'"';
    line += is_quoted;
    swprintf(argument, MAX_PATH, L"%.*ls", (int)wcscspn(line, is_quoted ? L"\"" : L" "), line);
}

static bool add_text(const wchar_t *ini, const char *symbol, const wchar_t *what,
                     const wchar_t *table, DWORD index)
{
    wchar_t key[MAX_PATH], text[MAX_TEXT], path[MAX_PATH];

    swprintf(key, MAX_PATH, L"%s_009_%ls", symbol, what);
    if (!GetPrivateProfileStringW(L"text", key, L"", text, MAX_TEXT, ini) ||
        !stage_path(table, path))
        return false;

    FILE *file = _wfopen(path, L"r+b");
    if (!file)
        return false;
    swprintf(key, MAX_PATH, L"%lu", index);
    fseek(file, -(long)sizeof(wchar_t), SEEK_END); /* over the table's own end */
    fwrite(key, sizeof *key, wcslen(key) + 1, file);
    fwrite(text, sizeof *text, wcslen(text) + 1, file);
    fwrite(L"", sizeof(wchar_t), 1, file);
    return fclose(file) == 0;
}

/* Returns how many symbols there are, or 0 unless their offsets are 0, 2, 4 and so on. */
static DWORD add_texts(const wchar_t *ini, DWORD first)
{
    wchar_t name[MAX_PATH], path[2 * MAX_PATH];
    char symbol[64], offset[16];
    DWORD count = 0;
    bool is_sound = true;

    GetPrivateProfileStringW(L"info", L"symbolfile", L"", name, MAX_PATH, ini);
    swprintf(path, ARRAYSIZE(path), L"%.*ls\\%ls", (int)(wcsrchr(ini, L'\\') - ini), ini, name);

    FILE *symbols = _wfopen(path, L"r");
    if (!symbols)
        return 0;
    for (; is_sound && fscanf(symbols, " #define %63s %15s", symbol, offset) == 2; count++)
        is_sound = strtoul(offset, NULL, 10) == 2 * count &&
                   add_text(ini, symbol, L"NAME", L"Counter.en", first + 2 * count) &&
                   add_text(ini, symbol, L"HELP", L"Help.en", first + 2 * count + 1);
    fclose(symbols);
    return is_sound ? count : 0;
}

DWORD WINAPI LoadPerfCounterTextStringsW(const wchar_t *line, BOOL is_quiet)
{
    wchar_t ini[MAX_PATH], service[MAX_PATH], key[2 * MAX_PATH];

    (void)is_quiet;
    take_argument(line, ini);
    if (!GetPrivateProfileStringW(L"info", L"drivername", L"", service, MAX_PATH, ini))
        return ERROR_FILE_NOT_FOUND;
    stage_log("lodctr", service);
    swprintf(key, ARRAYSIZE(key), SERVICE_KEY, service);
    if (stage_has(L"refuse") ||
        RegGetValueW(HKEY_LOCAL_MACHINE, key, L"Library", RRF_RT_ANY, NULL, NULL, NULL))
        return ERROR_BADKEY;
    if (read_number(key, L"First Counter", 0))
        return ERROR_ALREADY_EXISTS;

    DWORD first = read_number(PERFLIB_KEY, L"Last Counter", LAST_OF_WINDOWS) + 2;
    DWORD count = add_texts(ini, first);
    if (count == 0)
        return ERROR_INVALID_DATA;

    const DWORD indexes[] = {first, first + 1, first + 2 * count - 2, first + 2 * count - 1};
    for (size_t i = 0; i < ARRAYSIZE(indexes); i++)
        write_number(key, index_names[i], indexes[i]);
    write_number(PERFLIB_KEY, L"Last Counter", indexes[2]);
    return ERROR_SUCCESS;
}

DWORD WINAPI UnloadPerfCounterTextStringsW(const wchar_t *line, BOOL is_quiet)
{
    wchar_t service[MAX_PATH], key[2 * MAX_PATH];

    (void)is_quiet;
    take_argument(line, service);
    stage_log("unlodctr", service);
    swprintf(key, ARRAYSIZE(key), SERVICE_KEY, service);
    if (!read_number(key, L"First Counter", 0))
        return ERROR_BADKEY;
    for (size_t i = 0; i < ARRAYSIZE(index_names); i++)
        RegDeleteKeyValueW(HKEY_LOCAL_MACHINE, key, index_names[i]);
    return ERROR_SUCCESS;
}
