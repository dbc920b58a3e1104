#include "setup/registration.h"
#include "setup/windows/elevation.h"
#include "setup/windows/names.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* The counter DLL, which the build makes from provider/. So a program that installs it needs no
 * file beside it. */
extern const unsigned char tacho_provider_dll[];
extern const size_t tacho_provider_dll_size;

struct setup {
    const struct declaration *declaration; /* NULL to uninstall */
    struct page table;
    wchar_t service[REGISTRATION_NAME_SIZE];
    wchar_t service_key[REGISTRATION_KEY_LENGTH];
    wchar_t key[REGISTRATION_KEY_LENGTH];
    struct setup_files files;
    struct setup_answer answer;
};

bool tacho_setup_is_possible(struct reason *reason)
{
    BOOL is_guest = FALSE;

    if (!IsWow64Process(GetCurrentProcess(), &is_guest) || !is_guest)
        return true;
    return reason_set(reason,
                      "a 32-bit program has no DLL for a 64-bit PerfMon; use `tacho provider`");
}

static bool prepare(struct setup *self, const char *object)
{
    char name[REGISTRATION_NAME_SIZE];

    tacho_registration_name(object, name);
    MultiByteToWideChar(CP_UTF8, 0, name, -1, self->service, ARRAYSIZE(self->service));
    swprintf(self->service_key, REGISTRATION_KEY_LENGTH, REGISTRATION_SERVICE_KEY, self->service);
    swprintf(self->key, REGISTRATION_KEY_LENGTH, REGISTRATION_KEY, self->service);
    if (self->declaration)
        tacho_registration_add_table(&self->table, self->declaration);
    if (self->table.failed)
        return tacho_setup_fail(&self->answer.reason, ERROR_OUTOFMEMORY, "cannot make", self->key);
    return tacho_files_find(&self->files, self->service, &self->answer.reason);
}

/* 0 if there is none. */
static DWORD read_number(const struct setup *self, const wchar_t *name)
{
    DWORD value, size = sizeof value;

    return RegGetValueW(HKEY_LOCAL_MACHINE, self->key, name, RRF_RT_REG_DWORD, NULL, &value, &size)
               ? 0
               : value;
}

static bool has_names(const struct setup *self)
{
    return read_number(self, L"First Counter") != 0;
}

static bool has_table(const struct setup *self)
{
    DWORD size = (DWORD)self->table.size;
    char *table = malloc(size);
    bool is_same = table &&
                   !RegGetValueW(HKEY_LOCAL_MACHINE, self->key, REGISTRATION_TABLE_VALUE,
                                 RRF_RT_REG_BINARY, NULL, table, &size) &&
                   size == self->table.size && memcmp(table, self->table.data, size) == 0;

    free(table);
    return is_same;
}

/* Windows sets that value on a DLL that it has given up on. */
static bool is_registered(const struct setup *self)
{
    return has_names(self) && has_table(self) &&
           read_number(self, L"Disable Performance Counters") == 0;
}

static bool is_as_wanted(const struct setup *self)
{
    HKEY key;

    if (self->declaration)
        return is_registered(self) &&
               tacho_files_holds(self->files.dll, tacho_provider_dll, tacho_provider_dll_size);

    LSTATUS status = RegOpenKeyExW(HKEY_LOCAL_MACHINE, self->service_key, 0, KEY_READ, &key);
    if (status == ERROR_SUCCESS)
        RegCloseKey(key);
    return status == ERROR_FILE_NOT_FOUND &&
           GetFileAttributesW(self->files.dll) == INVALID_FILE_ATTRIBUTES;
}

static bool write_key(struct setup *self)
{
    const wchar_t *const texts[][2] = {
        {L"Library", self->files.dll},
        {L"Open", L"tacho_provider_open"},
        {L"Collect", L"tacho_provider_collect"},
        {L"Close", L"tacho_provider_close"},
    };
    LSTATUS status = RegSetKeyValueW(HKEY_LOCAL_MACHINE, self->key, REGISTRATION_TABLE_VALUE,
                                     REG_BINARY, self->table.data, (DWORD)self->table.size);

    for (size_t i = 0; status == ERROR_SUCCESS && i < ARRAYSIZE(texts); i++)
        status = RegSetKeyValueW(HKEY_LOCAL_MACHINE, self->key, texts[i][0], REG_SZ, texts[i][1],
                                 (DWORD)((wcslen(texts[i][1]) + 1) * sizeof(wchar_t)));
    return status == ERROR_SUCCESS ||
           tacho_setup_fail(&self->answer.reason, (DWORD)status, "cannot write", self->key);
}

/* The names go first: only the key says which they are. */
static bool unregister(const struct setup *self, struct reason *reason)
{
    if (has_names(self) && !tacho_names_unload(self->service, reason))
        return false;

    LSTATUS status = RegDeleteTreeW(HKEY_LOCAL_MACHINE, self->service_key);
    return status == ERROR_SUCCESS || status == ERROR_FILE_NOT_FOUND ||
           tacho_setup_fail(reason, (DWORD)status, "cannot remove", self->service_key);
}

static bool uninstall(const struct setup *self, struct reason *reason)
{
    return unregister(self, reason) && tacho_files_remove(&self->files, reason);
}

static enum setup_result install(struct setup *self)
{
    struct reason *reason = &self->answer.reason;
    struct reason ignored;

    if (!tacho_files_make_folder(&self->files, reason) ||
        !tacho_files_write(self->files.dll, tacho_provider_dll, tacho_provider_dll_size, reason))
        return SETUP_FAILED;
    /* With only the DLL to renew, the indexes stay, and open PerfMon windows go on working. */
    if (is_registered(self))
        return SETUP_DONE;
    if (!tacho_names_write(&self->files, self->declaration, reason) || !unregister(self, reason))
        return SETUP_FAILED;
    if (write_key(self) && tacho_names_load(&self->files, reason))
        return has_names(self) ? SETUP_DONE : SETUP_UNNAMED;
    uninstall(self, &ignored);
    return SETUP_FAILED;
}

static void change(struct setup *self)
{
    struct setup_answer *answer = &self->answer;
    bool has_rights = tacho_elevation_is_held();

    if (is_as_wanted(self))
        answer->result = SETUP_UNCHANGED;
    else if (!has_rights)
        tacho_elevation_ask(self->service, answer);
    else if (self->declaration)
        answer->result = install(self);
    else
        answer->result = uninstall(self, &answer->reason) ? SETUP_DONE : SETUP_FAILED;
    if (has_rights)
        tacho_elevation_answer(self->service, answer);
}

static enum setup_result run(const char *object, const struct declaration *declaration,
                             struct reason *reason)
{
    struct setup self = {.declaration = declaration, .answer = {SETUP_FAILED}};

    if (prepare(&self, object))
        change(&self);
    free(self.table.data);
    *reason = self.answer.reason;
    return self.answer.result;
}

enum setup_result tacho_setup_install(const struct declaration *declaration, struct reason *reason)
{
    return run(declaration->object, declaration, reason);
}

enum setup_result tacho_setup_uninstall(const char *object, struct reason *reason)
{
    return run(object, NULL, reason);
}
