/* The side of os/service.h that runs in the service's own process. */
#include "os/service.h"
#include "os/signals.h"
#include "os/windows/service_handle.h"

#include <stdatomic.h>
#include <stdlib.h>

/* In the program's message table, where it stands for its one argument. */
enum { PLAIN_MESSAGE = 1 };

/* A service's main function is given no context. */
/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables) */
static struct {
    int (*work)(void *context);
    void *context;
    HANDLE wants_stop;
    atomic_int status;
    atomic_bool is_working;
} host;

void service_report_failure(const char *cause)
{
    HANDLE source = RegisterEventSourceW(NULL, SERVICE_NAME);
    wchar_t *wide = win32_widen(text_from(cause));
    const wchar_t *strings[] = {wide ? wide : L"out of memory"};

    if (source) {
        ReportEventW(source, EVENTLOG_ERROR_TYPE, 0, PLAIN_MESSAGE, NULL, 1, 0, strings, NULL);
        DeregisterEventSource(source);
    }
    free(wide);
}

static void report(SERVICE_STATUS_HANDLE handle, DWORD state, int exit_status)
{
    const DWORD controls =
        SERVICE_ACCEPT_STOP | SERVICE_ACCEPT_SHUTDOWN | SERVICE_ACCEPT_PARAMCHANGE;
    SERVICE_STATUS status = {
        .dwServiceType = SERVICE_WIN32_OWN_PROCESS,
        .dwCurrentState = state,
        .dwControlsAccepted = state == SERVICE_RUNNING ? controls : 0,
        .dwWin32ExitCode = exit_status != 0 ? ERROR_SERVICE_SPECIFIC_ERROR : NO_ERROR,
        .dwServiceSpecificExitCode = (DWORD)exit_status,
        .dwWaitHint = state == SERVICE_STOP_PENDING ? 2 * SIGNALS_GRACE_MS : 0,
    };

    SetServiceStatus(handle, &status);
}

static DWORD WINAPI on_control(DWORD control, DWORD type, void *data, void *context)
{
    (void)type;
    (void)data;
    (void)context;
    if (control == SERVICE_CONTROL_STOP || control == SERVICE_CONTROL_SHUTDOWN)
        SetEvent(host.wants_stop);
    else if (control == SERVICE_CONTROL_PARAMCHANGE)
        signals_request_reload();
    else if (control != SERVICE_CONTROL_INTERROGATE)
        return ERROR_CALL_NOT_IMPLEMENTED;
    return NO_ERROR;
}

static DWORD WINAPI run_work(void *unused)
{
    (void)unused;
    host.status = host.work(host.context);
    host.is_working = false;
    return 0;
}

static void wait_for_end(SERVICE_STATUS_HANDLE handle, HANDLE worker)
{
    const HANDLE events[] = {worker, host.wants_stop};

    if (WaitForMultipleObjects(COUNT_OF(events), events, FALSE, INFINITE) != WAIT_OBJECT_0) {
        report(handle, SERVICE_STOP_PENDING, 0);
        signals_request_stop();
        WaitForSingleObject(worker, SIGNALS_GRACE_MS);
    }
    CloseHandle(worker);
}

/* The work has a thread of its own, so that a stop is answered even when that is stuck. */
static void WINAPI service_main(DWORD count, wchar_t **words)
{
    SERVICE_STATUS_HANDLE handle = RegisterServiceCtrlHandlerExW(SERVICE_NAME, on_control, NULL);
    struct error err;

    (void)count;
    (void)words;
    /* Before anything is read: in a busy boot, the manager would give up waiting. */
    report(handle, SERVICE_RUNNING, 0);

    host.is_working = true;
    HANDLE worker = CreateThread(NULL, 0, run_work, NULL, 0, NULL);
    if (worker) {
        wait_for_end(handle, worker);
    } else {
        error_format_win32(&err, GetLastError(), "cannot start a thread");
        service_report_failure(err.message);
        host.status = EXIT_FAILURE;
    }
    /* A failure would have the manager restart what it was told to stop. */
    bool was_asked = WaitForSingleObject(host.wants_stop, 0) == WAIT_OBJECT_0;
    report(handle, SERVICE_STOPPED, was_asked ? 0 : host.status);
}

bool service_host(int (*work)(void *context), void *context, int *status, struct error *err)
{
    wchar_t name[] = SERVICE_NAME;
    const SERVICE_TABLE_ENTRYW table[] = {{name, service_main}, {NULL}};

    host.work = work;
    host.context = context;
    host.wants_stop = CreateEventW(NULL, TRUE, FALSE, NULL);
    if (!host.wants_stop || !StartServiceCtrlDispatcherW(table)) {
        if (GetLastError() == ERROR_FAILED_SERVICE_CONTROLLER_CONNECT)
            return error_set(err, "only the service manager can start this; use 'tacho service "
                                  "start', or 'tacho run CONFIG'");
        return error_win32(err, GetLastError(), "cannot reach the service manager");
    }
    /* Stuck work still uses the caller's memory. */
    if (host.is_working)
        TerminateProcess(GetCurrentProcess(), (UINT)host.status);
    *status = host.status;
    return true;
}
