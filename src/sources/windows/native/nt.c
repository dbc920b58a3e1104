#include "sources/windows/native/nt.h"

#include "base/quantity.h"

#include <assert.h>
#include <stdlib.h>
#include <winternl.h>

static_assert(sizeof(struct nt_processor) == 48, "SYSTEM_PROCESSOR_PERFORMANCE_INFORMATION");
static_assert(sizeof(struct nt_performance) == 312, "SYSTEM_PERFORMANCE_INFORMATION");
static_assert(sizeof(struct nt_process) == 256, "SYSTEM_PROCESS_INFORMATION, on 64 bits");
static_assert(sizeof(struct nt_thread) == 80, "SYSTEM_THREAD_INFORMATION, on 64 bits");

#define STATUS_LENGTH_MISMATCH ((NTSTATUS)0xC0000004)

enum {
    FIRST_PROCESS_BYTES = 256 << 10,
    MAX_PROCESS_BYTES = 256 << 20,
    PROCESS_COMMAND_LINE_CLASS = 60, /* from Windows 8.1 on */
};

/* The longest that an nt_string can be, with its characters after it. */
struct command_line {
    struct nt_string string;
    wchar_t characters[UINT16_MAX / sizeof(wchar_t) + 1];
};

static bool check(NTSTATUS status, const char *what, struct error *err)
{
    return status >= 0 || error_win32(err, RtlNtStatusToDosError(status), "cannot read %s", what);
}

bool nt_read_performance(struct nt_performance *performance, struct error *err)
{
    return check(NtQuerySystemInformation(SystemPerformanceInformation, performance,
                                          sizeof *performance, NULL),
                 "the kernel's counters", err);
}

bool nt_read_time_of_day(struct nt_time_of_day *time, struct error *err)
{
    return check(NtQuerySystemInformation(SystemTimeOfDayInformation, time, sizeof *time, NULL),
                 "the time of the last boot", err);
}

bool nt_read_processors(uint16_t group, struct nt_processor processors[NT_GROUP_SIZE],
                        size_t *count, struct error *err)
{
    NTSTATUS(NTAPI * query_group)(SYSTEM_INFORMATION_CLASS, void *, ULONG, void *, ULONG, ULONG *);
    ULONG size = GetActiveProcessorCount(group) * (ULONG)sizeof *processors;
    NTSTATUS status;

    assert(size <= NT_GROUP_SIZE * sizeof *processors);
    /* The plain call answers for whichever group the thread happens to run in. */
    if (GetActiveProcessorGroupCount() > 1 &&
        win32_find_function(GetModuleHandleW(L"ntdll.dll"), "NtQuerySystemInformationEx",
                            &query_group))
        status = query_group(SystemProcessorPerformanceInformation, &group, sizeof group,
                             processors, size, &size);
    else
        status = NtQuerySystemInformation(SystemProcessorPerformanceInformation, processors, size,
                                          &size);
    *count = size / sizeof *processors;
    return check(status, "the processors' times", err);
}

const struct nt_process *nt_read_processes(struct buffer *memory, struct error *err)
{
    size_t size = memory->size > FIRST_PROCESS_BYTES ? memory->size : FIRST_PROCESS_BYTES;

    memory->limit = MAX_PROCESS_BYTES;
    for (;; size *= 2) {
        buffer_truncate(memory, 0);
        void *room = buffer_reserve(memory, size);
        if (!room) {
            error_format(err, "cannot read the processes: no room for %s of them",
                         quantity_size(size).string);
            return NULL;
        }
        memory->size = size; /* where the next read starts */

        NTSTATUS status =
            NtQuerySystemInformation(SystemProcessInformation, room, (ULONG)size, NULL);
        if (status != STATUS_LENGTH_MISMATCH)
            return check(status, "the processes", err) ? room : NULL;
    }
}

const struct nt_process *nt_next_process(const struct nt_process *process)
{
    const void *next = (const char *)process + process->next_offset;

    return process->next_offset ? next : NULL;
}

static bool ask_for_command_line(HANDLE process, struct command_line *line)
{
    return NtQueryInformationProcess(process, (PROCESSINFOCLASS)PROCESS_COMMAND_LINE_CLASS, line,
                                     sizeof *line, NULL) >= 0;
}

/* Before Windows 8.1 it has to be fetched from the process's own memory. */
static bool copy_command_line(HANDLE process, struct command_line *line)
{
    PROCESS_BASIC_INFORMATION basic;
    PEB block;
    RTL_USER_PROCESS_PARAMETERS parameters;

    if (NtQueryInformationProcess(process, ProcessBasicInformation, &basic, sizeof basic, NULL) <
            0 ||
        !ReadProcessMemory(process, basic.PebBaseAddress, &block, sizeof block, NULL) ||
        !ReadProcessMemory(process, block.ProcessParameters, &parameters, sizeof parameters, NULL))
        return false;
    line->string =
        (struct nt_string){.size = parameters.CommandLine.Length, .data = line->characters};
    return ReadProcessMemory(process, parameters.CommandLine.Buffer, line->characters,
                             line->string.size, NULL);
}

/* An administrator may open any process, but only with this privilege switched on. It is switched
 * on for this thread and this call alone. */
static HANDLE open_as_debugger(DWORD access, uint32_t pid)
{
    TOKEN_PRIVILEGES privileges = {1, {{.Attributes = SE_PRIVILEGE_ENABLED}}};
    HANDLE token;

    if (!ImpersonateSelf(SecurityImpersonation))
        return NULL;
    if (LookupPrivilegeValueW(NULL, SE_DEBUG_NAME, &privileges.Privileges[0].Luid) &&
        OpenThreadToken(GetCurrentThread(), TOKEN_ADJUST_PRIVILEGES, FALSE, &token)) {
        AdjustTokenPrivileges(token, FALSE, &privileges, 0, NULL, NULL);
        CloseHandle(token);
    }

    HANDLE process = OpenProcess(access, FALSE, pid);
    DWORD code = GetLastError();
    RevertToSelf();
    SetLastError(code);
    return process;
}

static DWORD fetch_command_line(uint32_t pid, DWORD access,
                                bool (*fetch)(HANDLE, struct command_line *),
                                struct command_line *line)
{
    HANDLE process = OpenProcess(access, FALSE, pid);

    if (!process && GetLastError() == ERROR_ACCESS_DENIED)
        process = open_as_debugger(access, pid);
    if (!process)
        return GetLastError();

    bool is_fetched = fetch(process, line);
    CloseHandle(process);
    return is_fetched ? ERROR_SUCCESS : ERROR_PARTIAL_COPY;
}

bool nt_add_command_line(struct buffer *line, uint32_t pid, struct error *err)
{
    struct command_line *wide = calloc(1, sizeof *wide);

    if (!wide)
        return error_no_memory(err);

    DWORD code =
        fetch_command_line(pid, PROCESS_QUERY_LIMITED_INFORMATION, ask_for_command_line, wide);
    if (code == ERROR_PARTIAL_COPY)
        code = fetch_command_line(pid, PROCESS_QUERY_INFORMATION | PROCESS_VM_READ,
                                  copy_command_line, wide);
    if (code == ERROR_SUCCESS)
        win32_add_wide(line, wide->string.data, wide->string.size / sizeof(wchar_t));
    free(wide);
    return code == ERROR_SUCCESS || code == ERROR_INVALID_PARAMETER /* no such process */ ||
           error_win32(err, code, "cannot read the command line of process %u", pid);
}
