#include "os/signals.h"

#include <windows.h>

/* Runs on a thread of its own. When the console closes, the process ends as soon as this returns,
 * so the wait is also what lets the outputs flush. */
static BOOL WINAPI on_console_event(DWORD event)
{
    /* A service hears of every user's logoff. */
    if (event == CTRL_LOGOFF_EVENT)
        return FALSE;
    signals_request_stop();
    Sleep(SIGNALS_GRACE_MS);
    TerminateProcess(GetCurrentProcess(), 0);
    return TRUE;
}

void signals_ignore_broken_pipes(void)
{
    /* On Windows they only ever fail the write. */
}

void signals_install(bool has_reload)
{
    (void)has_reload; /* a console has no such signal */
    SetConsoleCtrlHandler(on_console_event, TRUE);
}

void signals_allow_tidying(void)
{
    /* Ctrl-C reaches the writer of a pipe too, and so ends the input. */
}
