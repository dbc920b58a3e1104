#include "publication.h"

#include "visit.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

/* Not a folder of our own in it: whoever made that first could remove the files of the rest. */
#define DEFAULT_FOLDER "/dev/shm"

struct publication {
    int file;
    struct stat status;
    void *memory;
    size_t size;
    char path[]; /* absolute, since the program may change its folder */
};

bool tacho_folder_find(char folder[FOLDER_SIZE], struct reason *reason)
{
    const char *chosen = secure_getenv(FOLDER_VARIABLE);

    if (snprintf(folder, FOLDER_SIZE, "%s", chosen && *chosen ? chosen : DEFAULT_FOLDER) >=
        FOLDER_SIZE)
        return reason_set(reason, FOLDER_VARIABLE " is longer than %d bytes", FOLDER_SIZE - 1);
    return true;
}

static bool fail(struct reason *reason, int code, const char *action, const char *path)
{
    return reason_set(reason, "cannot %s %.200s: %s", action, path, strerror(code));
}

static void remove_if_dead(int folder, const char *name)
{
    struct stat status;
    int file;

    if (tacho_visit(folder, name, &file, &status) == VISIT_LIVE)
        close(file);
}

/* An agent without privileges cannot remove what this account's programs have left. */
static void sweep_once(const char *folder)
{
    static atomic_flag is_done = ATOMIC_FLAG_INIT;
    DIR *listing = atomic_flag_test_and_set(&is_done) ? NULL : opendir(folder);
    uint64_t id;

    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (tacho_segment_id(entry->d_name, &id))
            remove_if_dead(dirfd(listing), entry->d_name);
    }
    closedir(listing);
}

/* A new one is like /tmp: open to all, and each may remove only their own. */
static bool prepare_folder(char absolute[PATH_MAX], struct reason *reason)
{
    char folder[FOLDER_SIZE];

    if (!tacho_folder_find(folder, reason))
        return false;
    if (mkdir(folder, 0700) == 0)
        chmod(folder, 01777);
    else if (errno != EEXIST)
        return fail(reason, errno, "make the folder", folder);
    if (!realpath(folder, absolute))
        return fail(reason, errno, "use the folder", folder);
    sweep_once(absolute);
    return true;
}

static uint64_t make_id(void)
{
    uint64_t id;

    /* Early in a boot there is no randomness yet. */
    if (getrandom(&id, sizeof id, GRND_NONBLOCK) != sizeof id)
        id = tacho_now() ^ (uint64_t)getpid() << 40;
    return id;
}

/* A program without standard output would otherwise print into its segment. */
static int move_past_streams(int file)
{
    if (file > STDERR_FILENO)
        return file;

    int moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
    return moved;
}

/* The lock belongs to the open file, not to a process, so a child has it too. All the room is taken
 * now, or a full folder would be a SIGBUS at some later count. */
static bool lock_and_map(struct publication *self, struct reason *reason)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = SEGMENT_LOCK_AT, .l_len = 1};
    struct rlimit limit;
    int code;

    if (self->file < 0)
        return fail(reason, EMFILE, "open", self->path);
    if (fcntl(self->file, F_OFD_SETLK, &lock) != 0)
        return fail(reason, errno, "lock", self->path);
    if (fchmod(self->file, 0644) != 0 || fstat(self->file, &self->status) != 0)
        return fail(reason, errno, "share", self->path);
    /* To pass this limit raises a signal that ends the program. */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < self->size)
        return fail(reason, EFBIG, "make room for", self->path);
    while ((code = posix_fallocate(self->file, 0, (off_t)self->size)) == EINTR)
        continue;
    if (code != 0)
        return fail(reason, code, "make room for", self->path);
    self->memory = mmap(NULL, self->size, PROT_READ | PROT_WRITE, MAP_SHARED, self->file, 0);
    return self->memory != MAP_FAILED || fail(reason, errno, "map", self->path);
}

static bool create(struct publication *self, const char *folder, struct reason *reason)
{
    int file = open(self->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (file < 0)
        return fail(reason, errno, "create a file in", folder);
    self->file = move_past_streams(file);
    if (lock_and_map(self, reason))
        return true;
    unlink(self->path);
    if (self->file >= 0)
        close(self->file);
    return false;
}

struct publication *tacho_publish(struct segment_header *header, size_t size, void **memory,
                                  struct reason *reason)
{
    char folder[PATH_MAX];
    char name[SEGMENT_NAME_SIZE];

    if (!prepare_folder(folder, reason))
        return NULL;
    header->id = make_id();
    header->pid = (uint32_t)getpid();
    tacho_segment_name(header->id, name);

    size_t path_size = strlen(folder) + 1 + sizeof name;
    struct publication *self = malloc(sizeof *self + path_size);
    if (!self) {
        tacho_reason_format(reason, "out of memory");
        return NULL;
    }
    self->size = size;
    snprintf(self->path, path_size, "%s/%s", folder, name);
    if (!create(self, folder, reason)) {
        free(self);
        return NULL;
    }
    *memory = self->memory;
    return self;
}

void tacho_withdraw(struct publication *publication)
{
    struct stat status;

    munmap(publication->memory, publication->size);
    /* A daemon may have closed all its descriptors, and have another file under this one. */
    if (fstat(publication->file, &status) == 0 && status.st_dev == publication->status.st_dev &&
        status.st_ino == publication->status.st_ino)
        close(publication->file);
    remove_if_dead(AT_FDCWD, publication->path);
    free(publication);
}
