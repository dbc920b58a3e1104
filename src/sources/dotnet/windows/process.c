#include "sources/dotnet/process.h"

#include "base/calendar.h"
#include "os/clock.h"
#include "sources/windows/native/nt.h"

#include <io.h>
#include <stdlib.h>
#include <wchar.h>

/* As the runtime takes up one client it opens the pipe for the next. A client that connects at that
 * very moment is never answered, at least under Wine, and neither is any after it. */
const bool dotnet_ports_have_queues = false;

/* The kernel's list has the times and the memory of every user's processes, and takes no rights. */
struct dotnet_system {
    struct buffer listing;
    const struct nt_process *first; /* NULL if the last listing failed */
    uint64_t clock;
};

struct windows_process {
    struct dotnet_process public;
    struct dotnet_system *system;
    wchar_t port[64];
};

struct dotnet_system *dotnet_system_new(const char *proc_root)
{
    (void)proc_root;
    return calloc(1, sizeof(struct dotnet_system));
}

void dotnet_system_free(struct dotnet_system *system)
{
    if (system)
        buffer_release(&system->listing);
    free(system);
}

bool dotnet_system_list(struct dotnet_system *system, void (*visit)(void *context, uint32_t pid),
                        void *context, struct error *err)
{
    system->first = nt_read_processes(&system->listing, err);
    system->clock =
        clock_monotonic_ns() / NS_PER_TICK * GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    for (const struct nt_process *each = system->first; each; each = nt_next_process(each))
        visit(context, (uint32_t)each->pid);
    return system->first != NULL;
}

static const struct nt_process *find_listed(const struct dotnet_system *system, uint32_t pid)
{
    const struct nt_process *each = system->first;

    while (each && each->pid != pid)
        each = nt_next_process(each);
    return each && each->thread_count > 0 ? each : NULL;
}

/* Waiting for a pipe tells whether it exists, and does not connect to it. */
bool dotnet_process_find_port(struct dotnet_process *process, struct error *err)
{
    return WaitNamedPipeW(((struct windows_process *)process)->port, 1) ||
           GetLastError() != ERROR_FILE_NOT_FOUND || error_set(err, "its diagnostic pipe is gone");
}

struct dotnet_process *dotnet_process_open(struct dotnet_system *system, uint32_t pid)
{
    struct windows_process found = {{pid}, system};
    struct error err;

    swprintf(found.port, COUNT_OF(found.port), L"\\\\.\\pipe\\dotnet-diagnostic-%lu",
             (unsigned long)pid);
    if (!dotnet_process_find_port(&found.public, &err))
        return NULL;

    const struct nt_process *listed = find_listed(system, pid);
    struct windows_process *self = listed ? malloc(sizeof *self) : NULL;
    if (!self)
        return NULL;
    *self = found;
    self->public.start = listed->start_time;
    return &self->public;
}

void dotnet_process_close(struct dotnet_process *process)
{
    free(process);
}

bool dotnet_process_measure(struct dotnet_process *process, bool with_memory,
                            struct dotnet_usage *usage)
{
    const struct dotnet_system *system = ((struct windows_process *)process)->system;
    const struct nt_process *listed = find_listed(system, process->pid);

    if (!listed || listed->start_time != process->start)
        return false;

    const uint64_t memory[DOTNET_MEMORY_COUNTERS] = {
        [DOTNET_WORKING_SET] = listed->working_set,
        [DOTNET_PRIVATE_MEMORY] = listed->private_size,
        [DOTNET_VIRTUAL_MEMORY] = listed->virtual_size,
        [DOTNET_PAGED_MEMORY] = listed->page_file_size,
        [DOTNET_SYSTEM_MEMORY] = listed->paged_pool,
        [DOTNET_NONPAGED_MEMORY] = listed->nonpaged_pool,
    };
    *usage = (struct dotnet_usage){listed->user_time, listed->kernel_time, system->clock};
    for (size_t i = 0; with_memory && i < COUNT_OF(memory); i++)
        usage->memory[i] = (struct cell){memory[i], .is_present = true};
    return true;
}

void dotnet_process_add_command_line(struct dotnet_process *process, struct buffer *line)
{
    struct error err;

    nt_add_command_line(line, process->pid, &err);
}

static bool check_peer(HANDLE connection, uint32_t pid, struct error *err)
{
    ULONG server;

    if (!GetNamedPipeServerProcessId(connection, &server))
        return error_win32(err, GetLastError(), "cannot tell whose its diagnostic pipe is");
    return server == pid ||
           error_set(err, "its diagnostic pipe is held by another process, %lu", server);
}

/* The pipe has the handle from here on, even after a failure. */
static bool adopt(uv_pipe_t *pipe, HANDLE connection, struct error *err)
{
    int descriptor = uv_open_osfhandle(connection);
    int status = descriptor < 0 ? UV_EMFILE : uv_pipe_open(pipe, descriptor);

    if (descriptor < 0)
        CloseHandle(connection);
    else if (status != 0)
        _close(descriptor);
    return status == 0 || error_set(err, "cannot use its diagnostic pipe: %s", uv_strerror(status));
}

enum dotnet_connection dotnet_process_connect(const struct dotnet_process *process, uv_pipe_t *pipe,
                                              struct error *err)
{
    /* Without the last two flags, the other end could act as our account. */
    HANDLE connection = CreateFileW(
        ((const struct windows_process *)process)->port, GENERIC_READ | GENERIC_WRITE, 0, NULL,
        OPEN_EXISTING, FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_ANONYMOUS, NULL);

    if (connection == INVALID_HANDLE_VALUE) {
        DWORD code = GetLastError();

        if (code == ERROR_ACCESS_DENIED)
            error_format(err, "its diagnostic pipe is another user's; run tacho as that user, or "
                              "as an administrator");
        else
            error_format_win32(err, code, "cannot connect to its diagnostic pipe");
        /* Between two clients the runtime has no free instance of the pipe, or none at all. */
        return code == ERROR_PIPE_BUSY || code == ERROR_FILE_NOT_FOUND ? DOTNET_BUSY
                                                                       : DOTNET_REFUSED;
    }
    if (!check_peer(connection, process->pid, err)) {
        CloseHandle(connection);
        return DOTNET_REFUSED;
    }
    return adopt(pipe, connection, err) ? DOTNET_CONNECTED : DOTNET_REFUSED;
}
