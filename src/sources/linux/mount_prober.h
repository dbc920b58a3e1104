/* Asks a filesystem for its space, either directly or through a child process.
 *
 * A thread whose request a FUSE daemon has read and never answers cannot be killed, and keeps its
 * whole process from ending. A child can be left behind. It holds nothing of ours but its socket,
 * and is killed when the thread that started it ends. */
#pragma once
#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

struct mount_space {
    int error; /* an errno, and then the rest is 0 */
    uint64_t size_bytes;
    uint64_t free_bytes; /* without those that are reserved for root */
    uint64_t inodes;
    uint64_t free_inodes;
};

/* On this thread, for a mount that is not risky. */
struct mount_space mount_space_of(const char *path);

struct mount_prober {
    pid_t pid;
    int socket; /* readable when an answer has come, or the child has ended */
};

bool mount_prober_start(struct mount_prober *prober, struct error *err);
/* Gives up on a question. The socket tells when the child has ended. */
void mount_prober_kill(const struct mount_prober *prober);
/* Never blocks. The child is reaped once it can die. */
void mount_prober_stop(const struct mount_prober *prober);

/* One question at a time. Neither blocks, and both give false if the child has ended. A path that
 * waits to be automounted is left so, and gives ENOENT. */
bool mount_prober_ask(const struct mount_prober *prober, const char *path);
bool mount_prober_take_answer(const struct mount_prober *prober, struct mount_space *space);
