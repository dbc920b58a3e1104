/* The side of os/service.h that asks about the service, starts it and stops it. */
#include "os/service.h"

#include "os/windows/service_handle.h"

enum { POLL_MS = 50, PATIENCE_MS = 60000 };

bool service_check_rights(struct error *err)
{
    SC_HANDLE manager = OpenSCManagerW(NULL, NULL, SC_MANAGER_CREATE_SERVICE);

    if (manager)
        return CloseServiceHandle(manager);
    if (GetLastError() == ERROR_ACCESS_DENIED)
        return error_set(err, "only an administrator can change the service; use a prompt that "
                              "was opened with 'Run as administrator'");
    return error_win32(err, GetLastError(), "cannot reach the service manager");
}

void service_close_handle(SC_HANDLE handle)
{
    DWORD code = GetLastError();

    if (handle)
        CloseServiceHandle(handle);
    SetLastError(code);
}

SC_HANDLE service_open_handle(DWORD access)
{
    SC_HANDLE manager = OpenSCManagerW(NULL, NULL, SC_MANAGER_CONNECT);
    SC_HANDLE service = manager ? OpenServiceW(manager, SERVICE_NAME, access) : NULL;

    service_close_handle(manager);
    return service;
}

/* Like the other helpers without `err`, it leaves the cause of a failure to GetLastError. */
static bool read_status(SC_HANDLE service, SERVICE_STATUS_PROCESS *status)
{
    DWORD size;

    return service && QueryServiceStatusEx(service, SC_STATUS_PROCESS_INFO, (BYTE *)status,
                                           sizeof *status, &size);
}

static enum service_state state_of(const SERVICE_STATUS_PROCESS *status)
{
    DWORD code = status->dwWin32ExitCode;

    if (status->dwCurrentState == SERVICE_RUNNING)
        return SERVICE_IS_RUNNING;
    if (status->dwCurrentState != SERVICE_STOPPED)
        return SERVICE_IS_CHANGING;
    return code == NO_ERROR || code == ERROR_SERVICE_NEVER_STARTED ? SERVICE_IS_STOPPED
                                                                   : SERVICE_HAS_FAILED;
}

bool service_query(enum service_state *state, struct error *err)
{
    SC_HANDLE service = service_open_handle(SERVICE_QUERY_STATUS);
    SERVICE_STATUS_PROCESS status;
    bool is_read = read_status(service, &status);

    service_close_handle(service);
    *state = is_read ? state_of(&status) : SERVICE_IS_ABSENT;
    return is_read || GetLastError() == ERROR_SERVICE_DOES_NOT_EXIST ||
           error_win32(err, GetLastError(), "cannot ask about the service");
}

static bool wait_until_settled(SC_HANDLE service, SERVICE_STATUS_PROCESS *status, bool for_stop)
{
    for (int waited_ms = 0; waited_ms < PATIENCE_MS; waited_ms += POLL_MS) {
        if (!read_status(service, status))
            return false;
        if (for_stop ? status->dwCurrentState == SERVICE_STOPPED
                     : state_of(status) != SERVICE_IS_CHANGING)
            return true;
        Sleep(POLL_MS);
    }
    SetLastError(ERROR_SERVICE_REQUEST_TIMEOUT);
    return false;
}

bool service_start(struct error *err)
{
    SC_HANDLE service = service_open_handle(SERVICE_QUERY_STATUS | SERVICE_START);
    SERVICE_STATUS_PROCESS status;
    bool is_started =
        wait_until_settled(service, &status, false) &&
        (StartServiceW(service, 0, NULL) || GetLastError() == ERROR_SERVICE_ALREADY_RUNNING) &&
        wait_until_settled(service, &status, false);

    service_close_handle(service);
    return is_started || error_win32(err, GetLastError(), "cannot start the service");
}

/* The process outlives its last report for a moment, and until it ends its file is in use. */
static bool stop_process(SC_HANDLE service, SERVICE_STATUS_PROCESS *status)
{
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, status->dwProcessId);
    SERVICE_STATUS answer;
    bool is_stopped = (ControlService(service, SERVICE_CONTROL_STOP, &answer) ||
                       GetLastError() == ERROR_SERVICE_NOT_ACTIVE) &&
                      wait_until_settled(service, status, true);
    DWORD code = GetLastError();

    if (process) {
        WaitForSingleObject(process, is_stopped ? PATIENCE_MS : 0);
        CloseHandle(process);
    }
    SetLastError(code);
    return is_stopped;
}

bool service_stop(struct error *err)
{
    SC_HANDLE service = service_open_handle(SERVICE_QUERY_STATUS | SERVICE_STOP);
    SERVICE_STATUS_PROCESS status;
    bool is_stopped = wait_until_settled(service, &status, false) &&
                      (status.dwCurrentState == SERVICE_STOPPED || stop_process(service, &status));

    service_close_handle(service);
    return is_stopped || error_win32(err, GetLastError(), "cannot stop the service");
}
