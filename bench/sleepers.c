/* COUNT processes named `sleeper`, of which AWAKE wake twice a second. It prints a line once all
 * exist. They end with it, and after SIGTERM it reaps them first: init can take a while over so
 * many, and the next benchmark would count them. */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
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

static void stay_until_sigterm(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    puts("started");
    fflush(stdout);
    sigwait(&signals, &(int){0});
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: sleepers COUNT AWAKE");

    long count = count_from(argv[1]);
    long awake = count_from(argv[2]);
    long living = 0;
    pid_t parent = getpid();
    static pid_t children[MAX_COUNT];

    prctl(PR_SET_NAME, "sleeper");
    for (pid_t child; living < count && (child = fork()) >= 0; children[living++] = child) {
        if (child == 0)
            live(parent, living < awake);
    }
    if (living < count)
        warn("starting process %ld", living + 1);
    else
        stay_until_sigterm();
    for (long i = 0; i < living; i++)
        kill(children[i], SIGKILL);
    while (wait(NULL) > 0)
        continue;
    return living < count;
}
