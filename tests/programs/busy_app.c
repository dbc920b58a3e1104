/* Usage: busy_app threads|forks|sealed|endless
 *
 * Counts as hard as it can, as \Busy(app), says `ok`, and stays until its input ends. */
#include <tacho.h>

#include <linux/seccomp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TOTAL, SIZE, VALUE, COUNTERS };
enum { THREADS = 8, GENERATIONS = 3, CHILDREN = 4, COUNTS = 100000 };

static const struct tacho_counter counters[COUNTERS] = {
    [TOTAL] = {"Total", TACHO_TOTAL},
    [SIZE] = {"Size", TACHO_AVERAGE},
    [VALUE] = {"Value", TACHO_VALUE},
};

static struct tacho *stats;
static pthread_barrier_t start;
static atomic_bool is_over;

static void count(void)
{
    for (int i = 0; i < COUNTS; i++) {
        tacho_add(stats, TOTAL, 1);
        tacho_observe(stats, SIZE, 1000);
    }
}

static void *count_together(void *unused)
{
    pthread_barrier_wait(&start);
    count();
    return unused;
}

static void count_on_threads(void)
{
    pthread_t threads[THREADS];

    pthread_barrier_init(&start, NULL, THREADS);
    for (int generation = 0; generation < GENERATIONS; generation++) {
        for (int i = 0; i < THREADS; i++)
            pthread_create(&threads[i], NULL, count_together, NULL);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
}

/* The parent counts before, and again while its children do. Each of them closes its copy. */
static void count_in_children(void)
{
    count();
    for (int i = 0; i < CHILDREN; i++) {
        if (fork() == 0) {
            count();
            tacho_close(stats);
            _exit(0);
        }
    }
    count();
    while (wait(NULL) > 0)
        continue;
}

/* Under this seal any system call but read, write and exit ends the child. */
static void count_sealed(void)
{
    if (fork() == 0) {
        if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0)
            count();
        syscall(SYS_exit, 0);
    }
    wait(NULL);
}

/* Each step changes both halves of a word. */
static void *count_endlessly(void *unused)
{
    for (unsigned i = 0; !atomic_load(&is_over); i++) {
        tacho_add(stats, TOTAL, 0x80000001);
        tacho_observe(stats, SIZE, 1000);
        tacho_set(stats, VALUE, INT64_C(0xFFFFFFFF) + i % 2);
    }
    return unused;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    bool is_endless = strcmp(mode, "endless") == 0;
    pthread_t thread;

    if (!(stats = tacho_open("Busy", "app", counters, COUNTERS))) {
        fprintf(stderr, "%s\n", tacho_last_error());
        return 1;
    }
    tacho_set(stats, VALUE, 0xFFFFFFFF);
    if (is_endless)
        pthread_create(&thread, NULL, count_endlessly, NULL);
    else if (strcmp(mode, "threads") == 0)
        count_on_threads();
    else if (strcmp(mode, "forks") == 0)
        count_in_children();
    else if (strcmp(mode, "sealed") == 0)
        count_sealed();
    puts("ok");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    atomic_store(&is_over, true);
    if (is_endless)
        pthread_join(thread, NULL);
    tacho_close(stats);
    return 0;
}
