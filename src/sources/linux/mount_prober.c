#include "sources/linux/mount_prober.h"

#include "os/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static struct mount_space space_from(const struct statfs *status)
{
    uint64_t block_bytes = (uint64_t)(status->f_frsize ? status->f_frsize : status->f_bsize);

    if (status->f_type == AUTOFS_SUPER_MAGIC)
        return (struct mount_space){.error = ENOENT};
    return (struct mount_space){.size_bytes = status->f_blocks * block_bytes,
                                .free_bytes = status->f_bavail * block_bytes,
                                .inodes = status->f_files,
                                .free_inodes = status->f_ffree};
}

struct mount_space mount_space_of(const char *path)
{
    struct statfs status;

    return statfs(path, &status) == 0 ? space_from(&status) : (struct mount_space){.error = errno};
}

/* --- The child. It is forked from one thread of several, so it makes only system calls. ------ */

/* statfs would set off an automount at the end of the path; O_PATH does not. */
static struct mount_space probe(const char *path)
{
    int fd = open(path, O_PATH);
    struct statfs status;
    struct mount_space space = fd >= 0 && fstatfs(fd, &status) == 0
                                   ? space_from(&status)
                                   : (struct mount_space){.error = errno};

    if (fd >= 0)
        close(fd);
    return space;
}

static void close_from(int first)
{
    struct rlimit limit = {0};

#ifdef SYS_close_range
    if (syscall(SYS_close_range, first, UINT_MAX, 0) == 0)
        return;
#endif
    getrlimit(RLIMIT_NOFILE, &limit);
    for (int fd = first; (rlim_t)fd < limit.rlim_cur && fd < INT_MAX; fd++)
        close(fd);
}

static void restore_signals(void)
{
    const struct sigaction by_default = {.sa_handler = SIG_DFL};
    sigset_t none;

    for (int number = 1; number < NSIG; number++)
        sigaction(number, &by_default, NULL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void serve(int socket, pid_t parent)
{
    char path[PATH_MAX + 1]; /* a longer one is cut to a size that the kernel still refuses */
    ssize_t size;

    prctl(PR_SET_NAME, "tacho-prober");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent || dup2(socket, STDIN_FILENO) < 0)
        _exit(1);
    close_from(STDIN_FILENO + 1);
    restore_signals();
    while ((size = recv(STDIN_FILENO, path, PATH_MAX, 0)) > 0) {
        path[size] = '\0';
        struct mount_space space = probe(path);
        send(STDIN_FILENO, &space, sizeof space, MSG_NOSIGNAL);
    }
    _exit(0);
}

/* --- The parent ----------------------------------------------------------------------------- */

bool mount_prober_start(struct mount_prober *prober, struct error *err)
{
    pid_t parent = getpid();
    sigset_t all, former;
    int ends[2];

    workers_keep_this_thread();
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_errno(err, errno, "cannot make a socket for a prober");

    /* Our handlers must never run in the child. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    pid_t pid = fork();
    if (pid == 0)
        serve(ends[1], parent);
    int code = errno;
    pthread_sigmask(SIG_SETMASK, &former, NULL);

    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return error_errno(err, code, "cannot start a prober");
    }
    *prober = (struct mount_prober){pid, ends[0]};
    return true;
}

void mount_prober_kill(const struct mount_prober *prober)
{
    kill(prober->pid, SIGKILL);
}

static void *reap(void *pid)
{
    while (waitpid((pid_t)(intptr_t)pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    return NULL;
}

void mount_prober_stop(const struct mount_prober *prober)
{
    pthread_t reaper;

    if (waitpid(prober->pid, NULL, WNOHANG) == 0) {
        mount_prober_kill(prober);
        /* Dying may take it for ever. A thread that waits for that does not hold up our exit. */
        if (pthread_create(&reaper, NULL, reap, (void *)(intptr_t)prober->pid) == 0)
            pthread_detach(reaper);
    }
    close(prober->socket);
}

bool mount_prober_ask(const struct mount_prober *prober, const char *path)
{
    return send(prober->socket, path, strlen(path), MSG_NOSIGNAL | MSG_DONTWAIT) > 0;
}

bool mount_prober_take_answer(const struct mount_prober *prober, struct mount_space *space)
{
    return recv(prober->socket, space, sizeof *space, MSG_DONTWAIT) == (ssize_t)sizeof *space;
}
