/* The counter DLL, which Windows loads into whoever reads the object: PerfMon, WMI, an agent.
 *
 * Collect is not told which service it is called for. So each object has its own copy of the DLL,
 * named after its service, and the variables below are that object's. Nothing here fails: one error
 * would have Windows switch the DLL off, so it gives no object instead. */
#include "provider/block.h"
#include "provider/query.h"
#include "provider/served.h"
#include "setup/registration.h"

#include <string.h>
#include <wchar.h>
#include <windows.h>
#include <winperf.h>

enum { MAX_ANSWER_BYTES = 64 << 20 };

__declspec(dllexport) PM_OPEN_PROC tacho_provider_open;
__declspec(dllexport) PM_COLLECT_PROC tacho_provider_collect;
__declspec(dllexport) PM_CLOSE_PROC tacho_provider_close;
/* NOLINTNEXTLINE(readability-identifier-naming): Windows gives the name */
BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *is_exiting);

static struct {
    HINSTANCE module;
    SRWLOCK lock; /* of all that follows */
    unsigned open_count;
    struct served *served;
    struct buffer table;
    struct buffer answer;
} self = {
    .lock = SRWLOCK_INIT,
    .table = {.limit = 2 * REGISTRATION_MAX_TABLE},
    .answer = {.limit = MAX_ANSWER_BYTES},
};

static void release(void)
{
    served_free(self.served);
    self.served = NULL;
    buffer_release(&self.table);
    buffer_release(&self.answer);
}

static bool is_switched_off(void)
{
    wchar_t value[sizeof "off"];

    return GetEnvironmentVariableW(REGISTRATION_DLL_VARIABLE, value, ARRAYSIZE(value)) == 3 &&
           wcscmp(value, L"off") == 0;
}

static bool open_registration(HKEY *key)
{
    wchar_t path[MAX_PATH];
    wchar_t name[REGISTRATION_KEY_LENGTH];
    DWORD length = GetModuleFileNameW(self.module, path, ARRAYSIZE(path));
    wchar_t *service = length > 0 && length < ARRAYSIZE(path) ? wcsrchr(path, L'\\') : NULL;

    if (!service++)
        return false;
    service[wcscspn(service, L".")] = L'\0';
    return wcslen(service) < REGISTRATION_NAME_SIZE &&
           swprintf(name, ARRAYSIZE(name), REGISTRATION_KEY, service) > 0 &&
           RegOpenKeyExW(HKEY_LOCAL_MACHINE, name, 0, KEY_QUERY_VALUE, key) == ERROR_SUCCESS;
}

static bool read_index(HKEY key, const wchar_t *name, uint32_t *index)
{
    DWORD size = sizeof *index;

    return RegGetValueW(key, NULL, name, RRF_RT_REG_DWORD, NULL, index, &size) == ERROR_SUCCESS &&
           *index != 0;
}

static bool follow_table(HKEY key)
{
    DWORD size = REGISTRATION_MAX_TABLE;

    buffer_truncate(&self.table, 0);

    char *room = buffer_reserve(&self.table, size);
    if (!room || RegGetValueW(key, NULL, REGISTRATION_TABLE_VALUE, RRF_RT_REG_BINARY, NULL, room,
                              &size) != ERROR_SUCCESS)
        return false;

    struct text table = {room, size};
    if (!self.served || !served_has_table(self.served, table)) {
        served_free(self.served);
        self.served = served_new(table, NULL);
    }
    return self.served;
}

/* The registration is read each time: WMI outlives many an installation. */
static void make_answer(const wchar_t *query)
{
    struct block_context context;
    LARGE_INTEGER frequency;
    HKEY key;

    buffer_truncate(&self.answer, 0);
    if (is_switched_off() || !open_registration(&key))
        return;

    bool is_wanted = read_index(key, L"First Counter", &context.first_name) &&
                     read_index(key, L"First Help", &context.first_help) &&
                     query_wants(query, context.first_name) && follow_table(key);
    RegCloseKey(key);
    if (!is_wanted)
        return;
    QueryPerformanceFrequency(&frequency);
    context.ticks_per_second = (uint64_t)frequency.QuadPart;
    block_add_object(&self.answer, served_read(self.served), &context);
    if (self.answer.failed)
        buffer_truncate(&self.answer, 0);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): Windows gives the signature */
DWORD WINAPI tacho_provider_open(LPWSTR context)
{
    (void)context;
    AcquireSRWLockExclusive(&self.lock);
    self.open_count++;
    ReleaseSRWLockExclusive(&self.lock);
    return ERROR_SUCCESS;
}

DWORD WINAPI tacho_provider_collect(LPWSTR query, void **data, DWORD *size, DWORD *object_count)
{
    DWORD room = *size;
    DWORD status = ERROR_SUCCESS;

    *size = *object_count = 0;
    AcquireSRWLockExclusive(&self.lock);
    make_answer(query);
    if (self.answer.size > room) {
        status = ERROR_MORE_DATA;
    } else if (self.answer.size > 0) {
        memcpy(*data, self.answer.data, self.answer.size);
        *data = (char *)*data + self.answer.size;
        *size = (DWORD)self.answer.size;
        *object_count = 1;
    }
    ReleaseSRWLockExclusive(&self.lock);
    return status;
}

DWORD WINAPI tacho_provider_close(void)
{
    AcquireSRWLockExclusive(&self.lock);
    if (self.open_count > 0 && --self.open_count == 0)
        release();
    ReleaseSRWLockExclusive(&self.lock);
    return ERROR_SUCCESS;
}

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *is_exiting)
{
    if (reason == DLL_PROCESS_ATTACH)
        self.module = module;
    /* For a host that unloads it without closing it. */
    if (reason == DLL_PROCESS_DETACH && !is_exiting)
        release();
    return TRUE;
}
