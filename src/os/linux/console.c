#include "os/console.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

bool console_open(struct console *console, int argc, char **argv, struct error *err)
{
    *console = (struct console){argv + 1, argc > 0 ? (size_t)argc - 1 : 0};

#ifdef __GLIBC__
    /* A job runs on any thread, so with a heap for each, all would grow to the largest job's size.
     */
    mallopt(M_ARENA_MAX, 1);
#endif

    /* Were one of them closed, a socket would get its number, and with it our messages. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            return error_errno(err, errno, "cannot open /dev/null");
    }
    return true;
}

void console_close(struct console *console)
{
    (void)console;
}
