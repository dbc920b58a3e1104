#include "sources/windows/services.h"

#include "os/windows/win32.h"

#include <stdlib.h>
#include <wchar.h>

enum { LISTING_BYTES = 256 << 10 }; /* the most that the service manager gives in one call */

void services_release(struct services *services)
{
    buffer_release(&services->listing);
    buffer_release(&services->names);
    map_release(&services->by_pid);
}

static DWORD pid_of(const ENUM_SERVICE_STATUS_PROCESSW *service)
{
    return service->ServiceStatusProcess.dwProcessId;
}

static int compare_services(const void *first, const void *second)
{
    const ENUM_SERVICE_STATUS_PROCESSW *a = first;
    const ENUM_SERVICE_STATUS_PROCESSW *b = second;

    if (pid_of(a) != pid_of(b))
        return pid_of(a) < pid_of(b) ? -1 : 1;
    return _wcsicmp(a->lpServiceName, b->lpServiceName);
}

static void keep_names(struct services *services, ENUM_SERVICE_STATUS_PROCESSW *all, size_t count)
{
    qsort(all, count, sizeof *all, compare_services);
    for (size_t i = 0; i < count; i++) {
        bool is_last = i + 1 == count || pid_of(&all[i + 1]) != pid_of(&all[i]);

        if (i == 0 || pid_of(&all[i - 1]) != pid_of(&all[i]))
            map_put(&services->by_pid, pid_of(&all[i]), (uint32_t)services->names.size);
        win32_add_wide_string(&services->names, all[i].lpServiceName);
        buffer_add_byte(&services->names, is_last ? '\0' : ',');
    }
}

static bool list_services(struct services *services, SC_HANDLE manager, struct error *err)
{
    void *room = buffer_reserve(&services->listing, LISTING_BYTES);
    DWORD needed;
    DWORD count = 0;

    if (!room)
        return error_no_memory(err);
    /* There is room for some 1,500. If more are running, the rest go without a label. */
    if (!EnumServicesStatusExW(manager, SC_ENUM_PROCESS_INFO, SERVICE_WIN32, SERVICE_ACTIVE, room,
                               LISTING_BYTES, &needed, &count, NULL, NULL) &&
        GetLastError() != ERROR_MORE_DATA)
        return error_win32(err, GetLastError(), "cannot list the services");
    keep_names(services, room, count);
    return true;
}

bool services_read(struct services *services, struct error *err)
{
    services->listing.limit = LISTING_BYTES;
    services->names.limit = 2 * (size_t)LISTING_BYTES;
    buffer_truncate(&services->listing, 0);
    buffer_truncate(&services->names, 0);
    map_clear(&services->by_pid);

    SC_HANDLE manager = OpenSCManagerW(NULL, NULL, SC_MANAGER_ENUMERATE_SERVICE);
    if (!manager)
        return error_win32(err, GetLastError(), "cannot open the service manager");

    bool is_listed = list_services(services, manager, err);
    CloseServiceHandle(manager);
    return is_listed;
}

struct text services_of(const struct services *services, uint32_t pid)
{
    uint32_t offset;

    if (!map_get(&services->by_pid, pid, &offset))
        return (struct text){0};

    struct text rest = text_skip(buffer_text(&services->names), offset);
    return text_head(rest, text_find(rest, '\0'));
}
