/* What an agent's round costs when it parses and formats nothing.
 *
 * Once a second, until it is killed: reads each file, lists each folder of procfs, asks for the
 * free space of each other folder, and sends BYTES bytes to the UDP port on loopback, in packets of
 * PACKET_BYTES. */
#include <arpa/inet.h>
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_PATHS = 1024,
    BUFFER_BYTES = 65536,
    /* The kernel hands some files out by the page, in whole lines. Less than this is the end. */
    NEARLY_A_PAGE = 3072,
};

struct path {
    const char *name;
    int descriptor;
    enum { FILE_TO_READ, FOLDER_TO_LIST, MOUNT } kind;
};

static size_t parse_number(const char *text, size_t max)
{
    char *end;
    size_t number = strtoul(text, &end, 10);

    if (*end != '\0' || number < 1 || number > max)
        errx(2, "%s: expected a number from 1 to %zu", text, max);
    return number;
}

static struct path open_path(const char *name)
{
    struct stat status;
    struct statfs system;
    int descriptor = open(name, O_RDONLY);

    if (descriptor < 0 || fstat(descriptor, &status) != 0 || fstatfs(descriptor, &system) != 0)
        err(1, "%s", name);
    if (!S_ISDIR(status.st_mode))
        return (struct path){name, descriptor, FILE_TO_READ};
    return (struct path){name, descriptor,
                         system.f_type == PROC_SUPER_MAGIC ? FOLDER_TO_LIST : MOUNT};
}

static int connect_to(uint16_t port)
{
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int descriptor = socket(AF_INET, SOCK_DGRAM, 0);

    if (descriptor < 0 || connect(descriptor, (struct sockaddr *)&address, sizeof address) != 0)
        err(1, "connecting to port %u", port);
    return descriptor;
}

static bool read_path(const struct path *path, char *buffer)
{
    struct statfs space;
    ssize_t size;
    off_t offset = 0;

    if (path->kind == MOUNT)
        return statfs(path->name, &space) == 0;
    if (path->kind == FOLDER_TO_LIST) {
        while ((size = getdents64(path->descriptor, buffer, BUFFER_BYTES)) > 0)
            continue;
        return size == 0 && lseek(path->descriptor, 0, SEEK_SET) == 0;
    }
    while ((size = pread(path->descriptor, buffer, BUFFER_BYTES, offset)) >= NEARLY_A_PAGE)
        offset += size;
    return size >= 0;
}

static void send_bytes(int receiver, const char *buffer, size_t bytes, size_t packet_bytes)
{
    while (bytes > 0) {
        ssize_t sent = send(receiver, buffer, bytes < packet_bytes ? bytes : packet_bytes, 0);

        if (sent < 0)
            err(1, "sending");
        bytes -= (size_t)sent;
    }
}

int main(int argc, char **argv)
{
    static char buffer[BUFFER_BYTES];
    static const char payload[BUFFER_BYTES];
    static struct path paths[MAX_PATHS];
    int path_count = argc - 4;
    struct timespec next;

    if (path_count < 0 || path_count > MAX_PATHS)
        errx(2, "usage: floor PORT BYTES PACKET_BYTES [FILE | FOLDER]... (at most %d)", MAX_PATHS);
    int receiver = connect_to((uint16_t)parse_number(argv[1], UINT16_MAX));
    size_t bytes = parse_number(argv[2], UINT32_MAX);
    size_t packet_bytes = parse_number(argv[3], BUFFER_BYTES);
    for (int i = 0; i < path_count; i++)
        paths[i] = open_path(argv[4 + i]);

    clock_gettime(CLOCK_MONOTONIC, &next);
    for (;;) {
        for (int i = 0; i < path_count; i++)
            if (!read_path(&paths[i], buffer))
                err(1, "%s", paths[i].name);
        send_bytes(receiver, payload, bytes, packet_bytes);
        next.tv_sec++;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
    }
}
