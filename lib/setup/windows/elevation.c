#include "setup/windows/elevation.h"

#include <sddl.h>
#include <shellapi.h>
#include <stdlib.h>
#include <wchar.h>

enum { MAX_PROGRAM_LENGTH = 32768 };

/* The copy may run as another account. */
#define SECTION_ACL L"D:(A;;GA;;;BA)"
#define SECTION_NAME L"Local\\%ls-setup"
#define REMEDY "use a prompt that was opened with 'Run as administrator'"

bool tacho_elevation_is_held(void)
{
    DWORD sid[SECURITY_MAX_SID_SIZE / sizeof(DWORD)];
    DWORD size = sizeof sid;
    BOOL is_member;

    return CreateWellKnownSid(WinBuiltinAdministratorsSid, NULL, sid, &size) &&
           CheckTokenMembership(NULL, sid, &is_member) && is_member;
}

/* The command line after the program's name, in which a backslash escapes nothing. */
static const wchar_t *own_arguments(void)
{
    const wchar_t *at = GetCommandLineW();

    for (bool is_quoted = false; *at && (is_quoted || (*at != L' ' && *at != L'\t')); at++)
        is_quoted ^= *at == L'"';
    return at + wcsspn(at, L" \t");
}

static bool run_elevated(const wchar_t *program, struct reason *reason)
{
    BOOL(WINAPI * execute)(SHELLEXECUTEINFOW *);
    HMODULE shell = tacho_setup_load(L"shell32.dll", "ShellExecuteExW", &execute, reason);
    SHELLEXECUTEINFOW request = {
        .cbSize = sizeof request,
        .fMask = SEE_MASK_NOCLOSEPROCESS | SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
        .lpVerb = L"runas",
        .lpFile = program,
        .lpParameters = own_arguments(),
        .nShow = SW_HIDE,
    };

    /* The shell starts threads of its own, so it stays loaded. */
    if (!shell)
        return false;
    if (!execute(&request)) {
        if (GetLastError() != ERROR_CANCELLED)
            return tacho_setup_fail(reason, GetLastError(),
                                    "cannot get an administrator's rights for", program);
        return reason_set(reason, "this takes an administrator's rights, and they were declined");
    }
    if (request.hProcess) {
        WaitForSingleObject(request.hProcess, INFINITE);
        CloseHandle(request.hProcess);
    }
    return true;
}

/* NULL with ERROR_ALREADY_EXISTS or ERROR_ACCESS_DENIED if it is there already. */
static HANDLE make_section(const wchar_t *name)
{
    SECURITY_ATTRIBUTES attributes = {sizeof attributes};

    if (!ConvertStringSecurityDescriptorToSecurityDescriptorW(
            SECTION_ACL, SDDL_REVISION_1, &attributes.lpSecurityDescriptor, NULL))
        return NULL;

    HANDLE section = CreateFileMappingW(INVALID_HANDLE_VALUE, &attributes, PAGE_READWRITE, 0,
                                        sizeof(struct setup_answer), name);
    DWORD code = GetLastError();
    LocalFree(attributes.lpSecurityDescriptor);
    if (section && code == ERROR_ALREADY_EXISTS) {
        CloseHandle(section);
        section = NULL;
    }
    SetLastError(code);
    return section;
}

static void ask_through(HANDLE section, struct setup_answer *answer)
{
    struct setup_answer *shared = MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, sizeof *shared);
    wchar_t *program = malloc(MAX_PROGRAM_LENGTH * sizeof *program);

    if (!shared || !program || !GetModuleFileNameW(NULL, program, MAX_PROGRAM_LENGTH)) {
        tacho_setup_fail(&answer->reason, GetLastError(), "cannot ask for", L"elevation");
    } else {
        *shared = (struct setup_answer){
            SETUP_FAILED,
            {"the program was run again as an administrator, and did not get as far "
             "as the change; " REMEDY " to see why"}};
        if (run_elevated(program, &answer->reason))
            *answer = *shared;
        answer->reason.text[REASON_SIZE - 1] = '\0';
    }
    free(program);
    if (shared)
        UnmapViewOfFile(shared);
}

void tacho_elevation_ask(const wchar_t *service, struct setup_answer *answer)
{
    wchar_t name[MAX_PATH];

    answer->result = SETUP_FAILED;
    swprintf(name, ARRAYSIZE(name), SECTION_NAME, service);

    /* Where elevation is switched off the copy has no rights either. It must not ask in turn. */
    HANDLE section = make_section(name);
    if (!section) {
        tacho_setup_fail(&answer->reason, GetLastError(),
                         "another request for elevation may be open: cannot make", name);
        return;
    }
    ask_through(section, answer);
    CloseHandle(section);
}

void tacho_elevation_answer(const wchar_t *service, const struct setup_answer *answer)
{
    wchar_t name[MAX_PATH];

    swprintf(name, ARRAYSIZE(name), SECTION_NAME, service);

    HANDLE section = OpenFileMappingW(FILE_MAP_WRITE, FALSE, name);
    if (!section)
        return;

    struct setup_answer *shared = MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, sizeof *shared);
    if (shared) {
        *shared = *answer;
        UnmapViewOfFile(shared);
    }
    CloseHandle(section);
}
