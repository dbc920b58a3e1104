/* The side of os/service.h that sets the service up: its folders, its rights and its entries. */
#include "os/file.h"
#include "os/quote.h"
#include "os/service.h"
#include "os/windows/protected_folder.h"
#include "os/windows/service_handle.h"

#include <lm.h>
#include <sddl.h>
#include <shlobj.h>
#include <stdio.h>
#include <stdlib.h>

enum { DAY_SECONDS = 24 * 60 * 60 };

/* In this spelling in every language. */
#define ACCOUNT L"NT AUTHORITY\\NetworkService"
#define PERFORMANCE_MONITOR_USERS "S-1-5-32-558"
#define EVENT_SOURCE_KEY \
    L"SYSTEM\\CurrentControlSet\\Services\\EventLog\\Application\\" SERVICE_NAME

/* Rights go to the service's own SID: other services run as NetworkService too. */
#define SERVICE_READS "(A;OICI;0x1200a9;;;" SERVICE_SID ")"
#define USERS_READ "(A;OICI;0x1200a9;;;BU)"
/* It may do as it likes inside, but not delete or rename the folder. Nor does the owner of a file
 * there, which is NetworkService, get to change its ACL. */
#define SERVICE_WRITES \
    "(A;;0x1200af;;;" SERVICE_SID ")(A;OICIIO;0x1301bf;;;" SERVICE_SID ")(A;OICIIO;RC;;;S-1-3-4)"
/* Whoever has signed in may list the folder and add files, and no more. */
#define USERS_PUBLISH "(A;;0x1200ab;;;AU)"

static bool find_place(int folder, const char *name, char place[SERVICE_MAX_PATH],
                       struct error *err)
{
    wchar_t wide[MAX_PATH];
    struct buffer path = {.limit = SERVICE_MAX_PATH};
    HRESULT result = SHGetFolderPathW(NULL, folder, NULL, SHGFP_TYPE_CURRENT, wide);

    if (result != S_OK)
        return error_win32(err, (DWORD)result, "cannot find the folder for %s", name);
    win32_add_wide_string(&path, wide);
    snprintf(place, SERVICE_MAX_PATH, "%s\\%s", buffer_string(&path), name);

    bool is_whole = !path.failed;
    buffer_release(&path);
    return is_whole || error_no_memory(err);
}

bool service_find_places(struct service_places *places, struct error *err)
{
    places->system_log = "the Application event log";
    return find_place(CSIDL_PROGRAM_FILES, "tacho\\tacho.exe", places->program, err) &&
           find_place(CSIDL_COMMON_APPDATA, "tacho\\tacho.yaml", places->config, err) &&
           find_place(CSIDL_COMMON_APPDATA, "tacho\\logs", places->log_folder, err) &&
           find_place(CSIDL_COMMON_APPDATA, "tacho\\state", places->state_folder, err) &&
           find_place(CSIDL_COMMON_APPDATA, "tacho\\logs\\tacho.log", places->log_file, err);
}

static bool claim_folder_of(const char *file, const char *grants, struct error *err)
{
    char folder[SERVICE_MAX_PATH];

    snprintf(folder, sizeof folder, "%.*s", TEXT_ARGS(file_folder(file)));
    return protected_folder_claim(folder, grants, true, err);
}

bool service_prepare(const struct service_places *places, struct error *err)
{
    return claim_folder_of(places->config, SERVICE_READS, err) &&
           protected_folder_claim(places->log_folder, SERVICE_WRITES, false, err) &&
           protected_folder_claim(places->state_folder, SERVICE_WRITES, false, err) &&
           claim_folder_of(places->program, SERVICE_READS USERS_READ, err);
}

/* Where libtacho puts segments. Its owner could hide them, so that is not left to the first
 * application. And whoever may add files to a folder may make it a junction while it is empty. */
static bool claim_folder_of_apps(struct error *err)
{
    char anchor[SERVICE_MAX_PATH], folder[SERVICE_MAX_PATH];

    if (!find_place(CSIDL_COMMON_APPDATA, "tacho-apps", folder, err) ||
        !find_place(CSIDL_COMMON_APPDATA, "tacho-apps\\keep", anchor, err) ||
        !protected_folder_claim(folder, USERS_PUBLISH, false, err))
        return false;

    wchar_t *wide = win32_widen(text_from(anchor));
    if (!wide)
        return error_no_memory(err);

    HANDLE file =
        CreateFileW(wide, GENERIC_WRITE, 0, NULL, CREATE_NEW, FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    bool is_there = file != INVALID_HANDLE_VALUE
                        ? CloseHandle(file)
                        : GetLastError() == ERROR_FILE_EXISTS ||
                              error_win32(err, GetLastError(), "cannot make %s", anchor);
    free(wide);
    return is_there;
}

/* The group goes by a name in the machine's language. Returns an error code. */
static DWORD change_group(HMODULE library, const char *function, PSID group, PSID member)
{
    NET_API_STATUS(WINAPI * change)
    (LPCWSTR server, LPCWSTR group, DWORD level, BYTE * members, DWORD count);
    wchar_t name[GNLEN + 1], domain[GNLEN + 1];
    DWORD name_length = COUNT_OF(name), domain_length = COUNT_OF(domain);
    LOCALGROUP_MEMBERS_INFO_0 entry = {member};
    SID_NAME_USE use;

    if (!win32_find_function(library, function, &change) ||
        !LookupAccountSidW(NULL, group, name, &name_length, domain, &domain_length, &use))
        return GetLastError();

    DWORD code = change(NULL, name, 0, (BYTE *)&entry, 1);
    return code == ERROR_MEMBER_IN_ALIAS || code == ERROR_MEMBER_NOT_IN_ALIAS ? NO_ERROR : code;
}

static bool set_membership(bool is_member, struct error *err)
{
    HMODULE library = win32_load_system_library("netapi32.dll", err);
    PSID group = NULL, member = NULL;

    if (!library)
        return false;

    const char *function = is_member ? "NetLocalGroupAddMembers" : "NetLocalGroupDelMembers";
    DWORD code = ConvertStringSidToSidA(PERFORMANCE_MONITOR_USERS, &group) &&
                         ConvertStringSidToSidA(SERVICE_SID, &member)
                     ? change_group(library, function, group, member)
                     : GetLastError();
    LocalFree(member);
    LocalFree(group);
    FreeLibrary(library);
    return code == NO_ERROR ||
           error_win32(err, code, "cannot %s NT SERVICE\\tacho %s Performance Monitor Users",
                       is_member ? "add" : "remove", is_member ? "to" : "from");
}

/* Without it, the Event Viewer shows a complaint in place of the message. */
static bool register_event_source(const char *program, struct error *err)
{
    wchar_t *wide = win32_widen(text_from(program));

    if (!wide)
        return error_no_memory(err);

    LSTATUS code = RegSetKeyValueW(HKEY_LOCAL_MACHINE, EVENT_SOURCE_KEY, L"EventMessageFile",
                                   REG_EXPAND_SZ, wide, (DWORD)((wcslen(wide) + 1) * sizeof *wide));
    free(wide);
    return code == ERROR_SUCCESS ||
           error_win32(err, (DWORD)code, "cannot register with the event log");
}

static SC_HANDLE create_or_change(const wchar_t *command)
{
    SC_HANDLE manager = OpenSCManagerW(NULL, NULL, SC_MANAGER_CREATE_SERVICE);
    SC_HANDLE service = NULL;

    if (manager)
        service = CreateServiceW(manager, SERVICE_NAME, SERVICE_NAME, SERVICE_ALL_ACCESS,
                                 SERVICE_WIN32_OWN_PROCESS, SERVICE_AUTO_START,
                                 SERVICE_ERROR_NORMAL, command, NULL, NULL, NULL, ACCOUNT, L"");
    service_close_handle(manager);
    if (service || GetLastError() != ERROR_SERVICE_EXISTS)
        return service;

    service = service_open_handle(SERVICE_ALL_ACCESS);
    if (service &&
        ChangeServiceConfigW(service, SERVICE_WIN32_OWN_PROCESS, SERVICE_AUTO_START,
                             SERVICE_ERROR_NORMAL, command, NULL, NULL, NULL, ACCOUNT, L"", NULL))
        return service;
    service_close_handle(service);
    return NULL;
}

static bool configure(SC_HANDLE service)
{
    wchar_t summary[] = L"Reads performance counters and sends them to a monitoring system.";
    /* The last is repeated for ever. */
    SC_ACTION restarts[] = {
        {SC_ACTION_RESTART, 5000}, {SC_ACTION_RESTART, 20000}, {SC_ACTION_RESTART, 60000}};
    const struct {
        DWORD level;
        void *value;
    } settings[] = {
        {SERVICE_CONFIG_DESCRIPTION, &(SERVICE_DESCRIPTIONW){summary}},
        {SERVICE_CONFIG_SERVICE_SID_INFO, &(SERVICE_SID_INFO){SERVICE_SID_TYPE_UNRESTRICTED}},
        {SERVICE_CONFIG_FAILURE_ACTIONS,
         &(SERVICE_FAILURE_ACTIONSW){DAY_SECONDS, NULL, NULL, COUNT_OF(restarts), restarts}},
        /* Else only a crash would count as a failure. */
        {SERVICE_CONFIG_FAILURE_ACTIONS_FLAG, &(SERVICE_FAILURE_ACTIONS_FLAG){TRUE}},
    };

    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        /* Every Windows since Vista knows them all, but Wine does not. */
        if (!ChangeServiceConfig2W(service, settings[i].level, settings[i].value) &&
            GetLastError() != ERROR_INVALID_LEVEL)
            return false;
    }
    return true;
}

static bool create_service(const char *program, struct error *err)
{
    struct buffer command = {.limit = 2 * SERVICE_MAX_PATH};

    quote_add_windows(&command, text_from(program));
    buffer_add_string(&command, " service run");
    wchar_t *wide = command.failed ? NULL : win32_widen(buffer_text(&command));
    buffer_release(&command);
    if (!wide)
        return error_no_memory(err);

    SC_HANDLE service = create_or_change(wide);
    bool is_made = (service && configure(service)) ||
                   error_win32(err, GetLastError(), "cannot register the service");
    service_close_handle(service);
    free(wide);
    return is_made;
}

bool service_register(const struct service_places *places, struct log *log, struct error *err)
{
    if (!create_service(places->program, err) || !register_event_source(places->program, err))
        return false;
    /* A domain's policy may forbid it, and many counters can be read without. */
    if (!set_membership(true, err))
        log_say(log, LOG_LEVEL_WARNING, "%s; some counters may be missing", err->message);
    /* An ordinary user's application may have come first, in good faith. */
    if (!claim_folder_of_apps(err))
        log_say(log, LOG_LEVEL_WARNING,
                "applications' counters are not guarded against other users: %s", err->message);
    return true;
}

bool service_unregister(struct log *log, struct error *err)
{
    if (!set_membership(false, err))
        log_say(log, LOG_LEVEL_WARNING, "%s", err->message);
    RegDeleteKeyW(HKEY_LOCAL_MACHINE, EVENT_SOURCE_KEY);

    SC_HANDLE service = service_open_handle(DELETE);
    bool is_deleted =
        service && (DeleteService(service) || GetLastError() == ERROR_SERVICE_MARKED_FOR_DELETE);
    service_close_handle(service);
    return is_deleted || error_win32(err, GetLastError(), "cannot remove the service");
}
