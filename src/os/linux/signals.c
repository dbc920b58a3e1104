#include "os/signals.h"

#include <errno.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

static void start_grace(void)
{
    const struct itimerval grace = {
        .it_value = {SIGNALS_GRACE_MS / 1000, (suseconds_t)(SIGNALS_GRACE_MS % 1000) * 1000}};
    struct itimerval running;

    /* A second signal must not put the end off. */
    if (setitimer(ITIMER_REAL, &grace, &running) == 0 && timerisset(&running.it_value))
        setitimer(ITIMER_REAL, &running, NULL);
}

static void on_signal(int number)
{
    int saved = errno;

    if (number == SIGALRM)
        _exit(0);
    if (number == SIGHUP) {
        signals_request_reload();
    } else {
        start_grace();
        signals_request_stop();
    }
    errno = saved;
}

static void handle(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};

    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

void signals_ignore_broken_pipes(void)
{
    handle(SIGPIPE, SIG_IGN);
    handle(SIGXFSZ, SIG_IGN);
}

void signals_install(bool has_reload)
{
    handle(SIGALRM, on_signal);
    handle(SIGTERM, on_signal);
    handle(SIGINT, on_signal);
    if (has_reload)
        handle(SIGHUP, on_signal);
}

static void on_hang_up(int number)
{
    (void)number;
    on_signal(SIGTERM);
}

void signals_allow_tidying(void)
{
    struct sigaction action = {.sa_handler = on_signal};
    struct sigaction former;

    sigemptyset(&action.sa_mask);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    action.sa_handler = on_hang_up;
    if (sigaction(SIGHUP, NULL, &former) == 0 && former.sa_handler != SIG_IGN) /* as by nohup */
        sigaction(SIGHUP, &action, NULL);
    signals_ignore_broken_pipes();
}
