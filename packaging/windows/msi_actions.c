/* The MSI's custom actions, which run `tacho service`. An action that runs a program by itself
 * could neither quote a property's value nor put what the program says in the installer's log. */
#include "os/quote.h"
#include "os/windows/service_handle.h"

#include <msiquery.h>
#include <stdlib.h>

#define ACTION __declspec(dllexport) UINT WINAPI

/* The first is the limit of CreateProcess, in characters. */
enum { MAX_COMMAND = 32767, MAX_OUTPUT_BYTES = 64 << 10 };

ACTION plan_commands(MSIHANDLE session);
ACTION run_command(MSIHANDLE session);

static const char *const properties[] = {
    "HOSTNAME", "PORT", "KEY", "SAMPLEINTERVAL", "FORMAT", "DEFINITIONPATHS", "COUNTERNAMES",
};

static void tell(MSIHANDLE session, INSTALLMESSAGE kind, struct text text)
{
    MSIHANDLE record = MsiCreateRecord(1);
    wchar_t *wide = win32_widen(text);

    /* As the template itself, its brackets would name properties. */
    MsiRecordSetStringW(record, 0, L"[1]");
    MsiRecordSetStringW(record, 1, wide);
    MsiProcessMessage(session, kind, record);
    MsiCloseHandle(record);
    free(wide);
}

/* An error also goes to the event log, and to the screen if there is one. */
static UINT fail(MSIHANDLE session, struct text cause)
{
    tell(session, INSTALLMESSAGE_ERROR, cause);
    return ERROR_INSTALL_FAILURE;
}

static void add_property(MSIHANDLE session, const char *name, struct buffer *out)
{
    wchar_t *wide_name = win32_widen(text_from(name));
    wchar_t value[MAX_COMMAND];
    DWORD length = COUNT_OF(value);

    if (wide_name && MsiGetPropertyW(session, wide_name, value, &length) == ERROR_SUCCESS)
        win32_add_wide(out, value, length);
    else
        out->failed = true;
    free(wide_name);
}

/* A deferred action sees only the property that has its own name. */
static bool plan(MSIHANDLE session, const wchar_t *action, const char *verb, bool has_options)
{
    struct buffer command = {.limit = MAX_COMMAND - 1};
    struct buffer word = {.limit = MAX_COMMAND};

    add_property(session, "TachoFolder", &word);
    buffer_add_string(&word, "tacho.exe");
    quote_add_windows(&command, buffer_text(&word));
    buffer_add_format(&command, " service %s", verb);
    for (size_t i = 0; has_options && !word.failed && i < COUNT_OF(properties); i++) {
        buffer_truncate(&word, 0);
        buffer_add_format(&word, "--perftap=%s=", properties[i]);

        size_t empty_size = word.size;
        add_property(session, properties[i], &word);
        if (word.size > empty_size) {
            buffer_add_byte(&command, ' ');
            quote_add_windows(&command, buffer_text(&word));
        }
    }

    wchar_t *wide = word.failed || command.failed ? NULL : win32_widen(buffer_text(&command));
    bool is_planned = wide && MsiSetPropertyW(session, action, wide) == ERROR_SUCCESS;
    free(wide);
    buffer_release(&word);
    buffer_release(&command);
    return is_planned;
}

static bool has_service(void)
{
    return RegGetValueW(HKEY_LOCAL_MACHINE, L"SYSTEM\\CurrentControlSet\\Services\\" SERVICE_NAME,
                        L"ImagePath", RRF_RT_ANY, NULL, NULL, NULL) == ERROR_SUCCESS;
}

/* A failure must not take away a service that was there before. */
ACTION plan_commands(MSIHANDLE session)
{
    if (plan(session, L"InstallService", "install", true) &&
        plan(session, L"UninstallService", "uninstall", false) &&
        (has_service() || plan(session, L"UndoInstallService", "uninstall", false)))
        return ERROR_SUCCESS;
    return fail(session, TEXT_OF("tacho: the properties are longer than the limit of 32 KB"));
}

static bool start_process(wchar_t *command, HANDLE output, PROCESS_INFORMATION *process)
{
    STARTUPINFOW startup = {
        .cb = sizeof startup,
        .dwFlags = STARTF_USESTDHANDLES,
        .hStdOutput = output,
        .hStdError = output,
    };

    return SetHandleInformation(output, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) &&
           CreateProcessW(NULL, command, NULL, NULL, TRUE, CREATE_NO_WINDOW, NULL, NULL, &startup,
                          process);
}

static bool run(wchar_t *command, struct buffer *output, DWORD *status, struct error *err)
{
    PROCESS_INFORMATION process;
    HANDLE reader, writer;
    char chunk[512];

    if (!CreatePipe(&reader, &writer, NULL, 0))
        return error_win32(err, GetLastError(), "tacho: cannot make a pipe");

    bool is_started = start_process(command, writer, &process) ||
                      error_win32(err, GetLastError(), "tacho: cannot run tacho.exe");
    CloseHandle(writer);
    for (DWORD size; is_started && ReadFile(reader, chunk, sizeof chunk, &size, NULL);)
        buffer_add(output, (struct text){chunk, size});
    CloseHandle(reader);
    if (!is_started)
        return false;
    WaitForSingleObject(process.hProcess, INFINITE);
    GetExitCodeProcess(process.hProcess, status);
    CloseHandle(process.hThread);
    CloseHandle(process.hProcess);
    return true;
}

ACTION run_command(MSIHANDLE session)
{
    struct buffer output = {.limit = MAX_OUTPUT_BYTES};
    wchar_t command[MAX_COMMAND];
    DWORD length = COUNT_OF(command);
    DWORD status = EXIT_FAILURE;
    struct error err;

    if (MsiGetPropertyW(session, L"CustomActionData", command, &length) != ERROR_SUCCESS)
        return fail(session, TEXT_OF("tacho: cannot read the command"));
    if (length == 0)
        return ERROR_SUCCESS;
    if (!run(command, &output, &status, &err))
        return fail(session, text_from(err.message));

    UINT result = ERROR_SUCCESS;
    if (status == 0)
        tell(session, INSTALLMESSAGE_INFO, buffer_text(&output));
    else
        result = fail(session, buffer_text(&output));
    buffer_release(&output);
    return result;
}
