#include "os/browser.h"

#include "os/windows/win32.h"

#include <shellapi.h>
#include <stdlib.h>

/* Services, and logins over SSH, are in session 0, which nobody sees. */
bool browser_is_there(void)
{
    DWORD session;

    return ProcessIdToSessionId(GetCurrentProcessId(), &session) && session != 0;
}

/* The library stays loaded, since it may have started threads. */
bool browser_open(const char *url, struct error *err)
{
    enum { LAST_ERROR_CODE = 32 };
    HINSTANCE(WINAPI * execute)(HWND, LPCWSTR, LPCWSTR, LPCWSTR, LPCWSTR, INT);
    HMODULE shell = win32_load_system_library("shell32.dll", err);

    if (!shell)
        return false;
    if (!win32_find_function(shell, "ShellExecuteW", &execute))
        return error_set(err, "shell32.dll has no ShellExecuteW");

    wchar_t *wide = win32_widen(text_from(url));
    if (!wide)
        return error_no_memory(err);

    bool is_open =
        (INT_PTR)execute(NULL, L"open", wide, NULL, NULL, SW_SHOWNORMAL) > LAST_ERROR_CODE ||
        error_win32(err, GetLastError(), "no program takes the address");
    free(wide);
    return is_open;
}
