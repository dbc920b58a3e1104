/* COUNT processes named `sleeper`, of which AWAKE wake twice a second. It prints a line once all
 * exist, and they end with it. */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { MAX_COUNT = 20000, NAP_NS = 500 * 1000 * 1000 };

static _Noreturn void live(pid_t parent, int wakes)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(1);
    for (;;) {
        if (wakes)
            nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
        else
            pause();
    }
}

static long count_from(const char *word)
{
    char *end;
    long count = strtol(word, &end, 10);

    if (count < 0 || count > MAX_COUNT || *end != '\0')
        errx(2, "%s is no count from 0 to %d", word, MAX_COUNT);
    return count;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: sleepers COUNT AWAKE");

    long count = count_from(argv[1]);
    long awake = count_from(argv[2]);
    pid_t parent = getpid();

    prctl(PR_SET_NAME, "sleeper");
    for (long i = 0; i < count; i++) {
        pid_t child = fork();

        if (child < 0)
            err(1, "starting process %ld", i + 1);
        if (child == 0)
            live(parent, i < awake);
    }
    puts("started");
    fflush(stdout);
    for (;;)
        pause();
}
