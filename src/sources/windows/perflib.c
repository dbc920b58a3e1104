#include "sources/windows/perflib.h"

#include "os/windows/win32.h"

#define PERFLIB_KEY L"SOFTWARE\\Microsoft\\Windows NT\\CurrentVersion\\Perflib"
#define SERVICES_KEY L"SYSTEM\\CurrentControlSet\\Services"
#define DISABLE_VALUE L"Disable Performance Counters"

enum { MAX_KEY_LENGTH = 255 };

/* 0 if there is none. */
static uint32_t read_number(HKEY key, const wchar_t *subkey, const wchar_t *name)
{
    DWORD value;
    DWORD size = sizeof value;

    return RegGetValueW(key, subkey, name, RRF_RT_DWORD, NULL, &value, &size) == ERROR_SUCCESS
               ? value
               : 0;
}

uint32_t perflib_last_counter(void)
{
    return read_number(HKEY_LOCAL_MACHINE, PERFLIB_KEY, L"Last Counter");
}

bool perflib_is_disabled(void)
{
    return read_number(HKEY_LOCAL_MACHINE, PERFLIB_KEY, DISABLE_VALUE) != 0;
}

bool perflib_is_denied(void)
{
    HKEY key;
    LSTATUS status = RegOpenKeyExW(HKEY_LOCAL_MACHINE, PERFLIB_KEY, 0, KEY_READ, &key);

    if (status == ERROR_SUCCESS)
        RegCloseKey(key);
    return status == ERROR_ACCESS_DENIED;
}

static bool read_registration(HKEY services, const wchar_t *name, struct registration *registration)
{
    HKEY service;

    if (RegOpenKeyExW(services, name, 0, KEY_READ, &service) != ERROR_SUCCESS)
        return false;

    bool has_library = RegGetValueW(service, L"Performance", L"Library", RRF_RT_ANY, NULL, NULL,
                                    NULL) == ERROR_SUCCESS;
    registration->disabled = read_number(service, L"Performance", DISABLE_VALUE);
    registration->last_counter = read_number(service, L"Performance", L"Last Counter");
    RegCloseKey(service);
    return has_library;
}

void perflib_visit_providers(void (*visit)(void *context, const struct registration *registration),
                             void *context)
{
    struct buffer name = {.limit = 3 * (size_t)MAX_KEY_LENGTH};
    wchar_t wide[MAX_KEY_LENGTH + 1];
    HKEY services;

    if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, SERVICES_KEY, 0, KEY_READ, &services) != ERROR_SUCCESS)
        return;
    for (DWORD i = 0; RegEnumKeyW(services, i, wide, COUNT_OF(wide)) == ERROR_SUCCESS; i++) {
        struct registration registration;

        if (!read_registration(services, wide, &registration))
            continue;
        buffer_truncate(&name, 0);
        win32_add_wide_string(&name, wide);
        registration.service = buffer_string(&name);
        visit(context, &registration);
    }
    RegCloseKey(services);
    buffer_release(&name);
}
