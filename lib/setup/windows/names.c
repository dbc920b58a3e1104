#include "setup/windows/names.h"

#include "setup/registration.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define PERFLIB_KEY L"SOFTWARE\\Microsoft\\Windows NT\\CurrentVersion\\Perflib"

/* English, and each other language that has a table: PerfMon shows only that of its user. */
static struct languages find_languages(void)
{
    struct languages languages = {{"009"}, 1};
    char name[MAX_PATH];
    HKEY key;

    if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, PERFLIB_KEY, 0, KEY_ENUMERATE_SUB_KEYS, &key))
        return languages;
    for (DWORD i = 0; RegEnumKeyA(key, i, name, sizeof name) == ERROR_SUCCESS; i++) {
        bool is_id = strspn(name, "0123456789abcdefABCDEF") == 3 && name[3] == '\0';

        if (is_id && strcmp(name, "009") != 0 && languages.count < REGISTRATION_MAX_LANGUAGES)
            memcpy(languages.ids[languages.count++], name, sizeof *languages.ids);
    }
    RegCloseKey(key);
    return languages;
}

static bool write_as_utf16(const wchar_t *path, const struct page *page, struct reason *reason)
{
    wchar_t *wide = malloc((1 + page->size) * sizeof *wide);

    if (!wide)
        return tacho_setup_fail(reason, ERROR_OUTOFMEMORY, "cannot write", path);
    wide[0] = 0xFEFF;

    int length =
        MultiByteToWideChar(CP_UTF8, 0, page->data, (int)page->size, wide + 1, (int)page->size);
    bool is_written = tacho_files_write(path, wide, (1 + (size_t)length) * sizeof *wide, reason);
    free(wide);
    return is_written;
}

bool tacho_names_write(const struct setup_files *files, const struct declaration *declaration,
                       struct reason *reason)
{
    const struct languages languages = find_languages();
    struct page symbols = {0}, ini = {0};

    tacho_registration_add_symbols(&symbols, declaration);
    tacho_registration_add_ini(&ini, declaration, &languages);

    bool is_written = symbols.failed || ini.failed
                          ? tacho_setup_fail(reason, ERROR_OUTOFMEMORY, "cannot write", files->ini)
                          : tacho_files_write(files->symbols, symbols.data, symbols.size, reason) &&
                                write_as_utf16(files->ini, &ini, reason);
    free(ini.data);
    free(symbols.data);
    return is_written;
}

/* Both functions take a command line, and skip its first word. */
static bool call(const char *function, wchar_t *line, const char *what, const wchar_t *subject,
                 struct reason *reason)
{
    DWORD(WINAPI * change)(wchar_t * line, BOOL is_quiet);
    HMODULE library = tacho_setup_load(L"loadperf.dll", function, &change, reason);

    if (!library)
        return false;

    DWORD code = change(line, TRUE);
    FreeLibrary(library);
    if (code == ERROR_SUCCESS)
        return true;
    tacho_setup_fail(reason, code, what, subject);

    size_t size = strlen(reason->text);
    snprintf(reason->text + size, sizeof reason->text - size,
             "; if `tacho doctor` finds the name table damaged, `lodctr /R` rebuilds it");
    return false;
}

bool tacho_names_load(const struct setup_files *files, struct reason *reason)
{
    wchar_t line[2 * MAX_PATH];

    swprintf(line, ARRAYSIZE(line), L"lodctr \"%ls\"", files->ini);
    return call("LoadPerfCounterTextStringsW", line, "cannot load the names of", files->ini,
                reason);
}

bool tacho_names_unload(const wchar_t *service, struct reason *reason)
{
    wchar_t line[2 * MAX_PATH];

    swprintf(line, ARRAYSIZE(line), L"unlodctr %ls", service);
    return call("UnloadPerfCounterTextStringsW", line, "cannot unload the names of", service,
                reason);
}
