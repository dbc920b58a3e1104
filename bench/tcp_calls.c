/* Makes the cheapest TCP calls that there are, so that what a tracer adds to them stands out: on
 * loopback connections from eight addresses, single bytes are sent into a corked socket, and then
 * received one by one.
 *
 * Each line on standard input asks for a run: the number of batches, and then `stats` if the kernel
 * is to time its eBPF programs meanwhile. One process makes all runs, because each differs a
 * little.
 *
 * A processor's speed wanders by more than a tracer costs. So each batch is followed by the same
 * calls on a pipe, which no tracer sees. The answer is two medians: a TCP call's CPU time in calls
 * on the pipe, and the nanoseconds of one of those. */
#include <arpa/inet.h>
#include <err.h>
#include <linux/bpf.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { PEERS = 8, BYTES = 125, BATCH_CALLS = PEERS * BYTES * 2, FIRST_PEER = 0x7F4D0001 };
enum { MAX_BATCHES = 10000 };

struct pair {
    int client, server;
};

static int bound_socket(uint32_t host, struct sockaddr_in *address)
{
    int handle = socket(AF_INET, SOCK_STREAM, 0);

    *address = (struct sockaddr_in){AF_INET, 0, {htonl(host)}};
    if (handle < 0 || bind(handle, (struct sockaddr *)address, sizeof *address) != 0 ||
        getsockname(handle, (struct sockaddr *)address, &(socklen_t){sizeof *address}) != 0)
        err(1, "bind");
    return handle;
}

static struct pair connect_pair(uint32_t peer)
{
    struct sockaddr_in client, server;
    int listener = bound_socket(INADDR_LOOPBACK, &server);
    struct pair pair = {bound_socket(peer, &client)};

    if (listen(listener, 1) != 0 ||
        connect(pair.client, (struct sockaddr *)&server, sizeof server) != 0 ||
        (pair.server = accept(listener, NULL, NULL)) < 0)
        err(1, "connect");
    setsockopt(pair.client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    close(listener);
    return pair;
}

static double cpu_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double time_tcp(const struct pair *pairs)
{
    double start_ns = cpu_ns();
    char byte = 0;

    for (int i = 0; i < PEERS * BYTES; i++) {
        if (send(pairs[i % PEERS].client, &byte, 1, i < PEERS * (BYTES - 1) ? MSG_MORE : 0) != 1)
            err(1, "send");
    }
    for (int i = 0; i < PEERS * BYTES; i++) {
        if (recv(pairs[i % PEERS].server, &byte, 1, 0) != 1)
            err(1, "recv");
    }
    return (cpu_ns() - start_ns) / BATCH_CALLS;
}

static double time_pipe(const int *ends)
{
    double start_ns = cpu_ns();
    char byte = 0;

    for (int i = 0; i < BATCH_CALLS; i++) {
        if ((i < BATCH_CALLS / 2 ? write(ends[1], &byte, 1) : read(ends[0], &byte, 1)) != 1)
            err(1, "pipe");
    }
    return (cpu_ns() - start_ns) / BATCH_CALLS;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

static void run(const struct pair *pairs, const int *pipe_ends, size_t batches)
{
    static double ratios[MAX_BATCHES], pipe_ns[MAX_BATCHES];

    for (size_t i = 0; i < batches; i++) {
        double tcp_ns = time_tcp(pairs);

        pipe_ns[i] = time_pipe(pipe_ends);
        ratios[i] = tcp_ns / pipe_ns[i];
    }
    printf("%.5f %.1f\n", median(ratios, batches), median(pipe_ns, batches));
    fflush(stdout);
}

/* They are kept for as long as the descriptor is open. */
static int enable_statistics(void)
{
    union bpf_attr request = {.enable_stats.type = BPF_STATS_RUN_TIME};
    long handle = syscall(SYS_bpf, BPF_ENABLE_STATS, &request, sizeof request.enable_stats);

    if (handle < 0)
        err(1, "enabling the statistics of eBPF");
    return (int)handle;
}

int main(void)
{
    struct pair pairs[PEERS];
    int pipe_ends[2];

    if (pipe(pipe_ends) != 0)
        err(1, "pipe");
    for (uint32_t i = 0; i < PEERS; i++)
        pairs[i] = connect_pair(FIRST_PEER + i);
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        size_t batches = strtoul(line, NULL, 10);
        int statistics = strstr(line, "stats") ? enable_statistics() : -1;

        if (batches == 0 || batches > MAX_BATCHES)
            errx(2, "a run has from 1 to %d batches", MAX_BATCHES);
        run(pairs, pipe_ends, batches);
        if (statistics >= 0)
            close(statistics);
    }
    return 0;
}
