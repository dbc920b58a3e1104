#include "sources/dotnet/process.h"

#include "sources/linux/proc_file.h"
#include "sources/linux/process_files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define RIGHTS "run tacho as its user, or as root"

enum {
    MIN_THREADS = 3,   /* no runtime has fewer */
    FIRST_THREADS = 6, /* among which are some of the runtime's own */
    MAX_WORDS_BYTES = 256 << 10,
    MAX_PORT_PATH = sizeof(struct sockaddr_un) - offsetof(struct sockaddr_un, sun_path),
};

const bool dotnet_ports_have_queues = true;

struct dotnet_system {
    char *proc_root;
    int root; /* -1 until the first listing */
    uint64_t processors;
    struct process_storage storage;
    struct buffer words;
};

struct linux_process {
    struct dotnet_process public;
    struct dotnet_system *system;
    int port; /* opened as a path, so that connecting never has to look for it; or -1 */
};

struct dotnet_system *dotnet_system_new(const char *proc_root)
{
    struct dotnet_system *system = calloc(1, sizeof *system);

    if (!system || !(system->proc_root = text_duplicate(text_from(proc_root)))) {
        free(system);
        return NULL;
    }
    system->root = -1;
    system->words.limit = MAX_WORDS_BYTES;
    return system;
}

void dotnet_system_free(struct dotnet_system *system)
{
    if (!system)
        return;
    if (system->root >= 0)
        close(system->root);
    buffer_release(&system->words);
    free(system->proc_root);
    free(system);
}

bool dotnet_system_list(struct dotnet_system *system, void (*visit)(void *context, uint32_t pid),
                        void *context, struct error *err)
{
    if (system->root < 0) {
        system->processors = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
        system->root = open(system->proc_root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    }
    if (system->root < 0 || lseek(system->root, 0, SEEK_SET) < 0)
        return error_errno(err, errno, "cannot open %s", system->proc_root);

    /* Without a descriptor to spare, every application would seem to have ended. */
    int spare = fcntl(system->root, F_DUPFD_CLOEXEC, 0);
    if (spare < 0)
        return error_errno(err, errno, "cannot look at processes");
    close(spare);

    struct numbered_entries entries = {.folder = system->root};
    for (uint32_t pid; numbered_entries_next(&entries, &pid);)
        visit(context, pid);
    return entries.error == 0 ||
           error_errno(err, entries.error, "cannot list %s", system->proc_root);
}

static struct text read_file(const struct linux_process *self, const char *name)
{
    return process_read(self->system->root, self->public.pid, name, &self->system->storage);
}

static bool read_stat(const struct linux_process *self, struct process_stat *stat)
{
    struct text name;

    return process_parse_stat(read_file(self, "stat"), stat, &name) && !stat->is_dead;
}

/* For the files that are lists of words, each ended by NUL. */
static struct text read_words(const struct linux_process *self, const char *name)
{
    struct process_storage *storage = &self->system->storage;
    struct buffer *words = &self->system->words;
    int file = process_open(self->system->root, self->public.pid, name);
    ssize_t size;

    if (file < 0)
        return (struct text){0};
    buffer_truncate(words, 0);
    while (!words->failed && (size = read(file, storage->bytes, sizeof storage->bytes)) > 0)
        buffer_add(words, (struct text){storage->bytes, (size_t)size});
    close(file);
    return buffer_text(words);
}

/* The last number on the line of status that starts so. */
static bool find_number(struct text status, const char *start, uint64_t *number)
{
    for (struct text line; text_next_part(&status, '\n', &line);) {
        if (!text_strip_prefix(&line, start))
            continue;

        bool is_found = false;
        for (struct text word; text_next_word(&line, &word);)
            is_found |= text_to_u64(word, number);
        return is_found;
    }
    return false;
}

/* As the process sees it, and cut as short as the runtime cuts it. */
static void make_port_path(const struct linux_process *self, char path[MAX_PORT_PATH])
{
    struct text folder = TEXT_OF("/tmp");
    uint64_t inner_pid = self->public.pid;

    for (struct text rest = read_words(self, "environ"), entry;
         text_next_part(&rest, '\0', &entry);) {
        if (text_strip_prefix(&entry, "TMPDIR=") && entry.size > 0)
            folder = entry;
    }
    text_strip_suffix(&folder, "/");
    find_number(read_file(self, "status"), "NSpid:", &inner_pid);
    if (snprintf(path, MAX_PORT_PATH, "%.*s/dotnet-diagnostic-%" PRIu64 "-%" PRIu64 "-socket",
                 TEXT_ARGS(folder), inner_pid, self->public.start) < 0)
        path[0] = '\0';
}

/* Without the right to see into the process, our own /tmp may still be the same as its. */
static int open_port(const struct linux_process *self, const char *path, bool *is_hidden)
{
    enum { FLAGS = O_PATH | O_NOFOLLOW | O_CLOEXEC };
    char inside[MAX_PORT_PATH + 32];

    snprintf(inside, sizeof inside, "%" PRIu32 "/%s%s", self->public.pid,
             path[0] == '/' ? "root" : "cwd/", path);

    int port = openat(self->system->root, inside, FLAGS);
    *is_hidden = port < 0 && errno == EACCES;
    return *is_hidden ? open(path, FLAGS) : port;
}

bool dotnet_process_find_port(struct dotnet_process *process, struct error *err)
{
    struct linux_process *self = (struct linux_process *)process;
    char path[MAX_PORT_PATH];
    struct stat status;
    bool is_hidden;

    make_port_path(self, path);
    if (self->port >= 0)
        close(self->port);
    self->port = open_port(self, path, &is_hidden);
    if (self->port >= 0)
        return (fstat(self->port, &status) == 0 && S_ISSOCK(status.st_mode)) ||
               error_set(err, "%s is not a socket", path);
    if (is_hidden)
        return error_set(err, "its diagnostic socket is out of this user's sight; " RIGHTS);
    if (errno != ENOENT)
        return error_errno(err, errno, "cannot open %s", path);
    return error_set(err,
                     "it has no diagnostic socket %s: it runs with DOTNET_EnableDiagnostics=0, "
                     "could not write there, or the socket was deleted",
                     path);
}

/* Runtimes name their threads so from .NET 6 on. */
static bool has_runtime_thread(const struct linux_process *self)
{
    struct numbered_entries threads = {
        .folder = process_open(self->system->root, self->public.pid, "task")};
    bool is_found = false;
    uint32_t id;

    if (threads.folder < 0)
        return false;
    for (int i = 0; i < FIRST_THREADS && !is_found && numbered_entries_next(&threads, &id); i++) {
        struct text name = process_read(threads.folder, id, "comm", &self->system->storage);

        is_found = text_strip_prefix(&name, ".NET ");
    }
    close(threads.folder);
    return is_found;
}

struct dotnet_process *dotnet_process_open(struct dotnet_system *system, uint32_t pid)
{
    struct linux_process found = {{pid}, system, -1};
    struct linux_process *self = NULL;
    struct process_stat stat;
    struct error err;

    if (!read_stat(&found, &stat) || stat.threads < MIN_THREADS)
        return NULL;
    found.public.start = stat.start_time;
    found.public.is_certain = has_runtime_thread(&found);
    if (found.public.is_certain || dotnet_process_find_port(&found.public, &err))
        self = malloc(sizeof *self);
    if (!self) {
        if (found.port >= 0)
            close(found.port);
        return NULL;
    }
    *self = found;

    struct text unit = process_parse_unit(read_file(self, "cgroup"));
    snprintf(self->public.unit, sizeof self->public.unit, "%.*s", TEXT_ARGS(unit));
    return &self->public;
}

void dotnet_process_close(struct dotnet_process *process)
{
    struct linux_process *self = (struct linux_process *)process;

    if (self && self->port >= 0)
        close(self->port);
    free(self);
}

static struct cell kilobytes_in(struct text status, const char *start)
{
    uint64_t kilobytes = 0;
    bool is_found = find_number(status, start, &kilobytes);

    return (struct cell){kilobytes * 1024, .is_present = is_found};
}

bool dotnet_process_measure(struct dotnet_process *process, bool with_memory,
                            struct dotnet_usage *usage)
{
    const struct linux_process *self = (struct linux_process *)process;
    struct process_stat stat;

    if (!read_stat(self, &stat) || stat.start_time != process->start)
        return false;
    *usage = (struct dotnet_usage){proc_ticks_from_jiffies(stat.user_time),
                                   proc_ticks_from_jiffies(stat.system_time),
                                   proc_clock() * self->system->processors};
    if (with_memory) {
        struct text status = read_file(self, "status");

        usage->memory[DOTNET_WORKING_SET] = kilobytes_in(status, "VmRSS:");
        usage->memory[DOTNET_VIRTUAL_MEMORY] = kilobytes_in(status, "VmSize:");
        usage->memory[DOTNET_PRIVATE_MEMORY] = kilobytes_in(status, "VmData:");
        usage->memory[DOTNET_PRIVATE_MEMORY].value += kilobytes_in(status, "VmStk:").value;
    }
    return true;
}

void dotnet_process_add_command_line(struct dotnet_process *process, struct buffer *line)
{
    struct text rest = read_words((struct linux_process *)process, "cmdline");

    for (struct text word; text_next_part(&rest, '\0', &word);)
        buffer_add_format(line, "\"%.*s\" ", TEXT_ARGS(word));
}

static bool check_peer(int connection, uint32_t pid, struct error *err)
{
    struct ucred peer;
    socklen_t size = sizeof peer;

    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return error_errno(err, errno, "cannot tell whose its diagnostic socket is");
    if (peer.pid == 0)
        return error_set(err, "it is outside tacho's own pid namespace");
    return (uint32_t)peer.pid == pid ||
           error_set(err, "its diagnostic socket is held by another process, %d", (int)peer.pid);
}

enum dotnet_connection dotnet_process_connect(const struct dotnet_process *process, uv_pipe_t *pipe,
                                              struct error *err)
{
    struct sockaddr_un address = {AF_UNIX};
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    int code = 0;

    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d",
             ((const struct linux_process *)process)->port);
    if (connection < 0 || connect(connection, (struct sockaddr *)&address, sizeof address) != 0)
        code = errno;
    else if (check_peer(connection, process->pid, err) &&
             (code = -uv_pipe_open(pipe, connection)) == 0)
        return DOTNET_CONNECTED;

    if (code == EACCES)
        error_format(err, "its diagnostic socket is another user's; " RIGHTS);
    else if (code != 0)
        error_format_errno(err, code, "cannot connect to its diagnostic socket");
    if (connection >= 0)
        close(connection);
    return code == EAGAIN ? DOTNET_BUSY : DOTNET_REFUSED;
}
