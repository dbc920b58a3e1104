/* Usage: query_events [TRANSFERS [ADDRESSES]]
 *
 * Sums the bytes received from each address in each second, over the same decoded transfers in
 * memory: once by the query, fed through its event handler, and once by a loop written for this
 * alone. Prints one JSON object, with the best CPU time of each in a few tries. Fails if their
 * results differ. */
#include "base/calendar.h"
#include "base/hash.h"
#include "query/run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define QUERY \
    "tcp | where direction == \"recv\" | summarize sum(size) by remote_addr, bin(timestamp, 1s)"

enum { TRIES = 5, TRANSFERS_A_SECOND = 100000, TRANSFERS_A_PUMP = 20000, MAX_ADDRESSES = 1 << 20 };

struct load {
    struct transfer *transfers;
    size_t count;
    size_t addresses;
};

struct outcome {
    uint64_t rows;
    uint64_t digest; /* of each row's window and sum, in any order */
};

static void add_row(struct outcome *outcome, int64_t window_ns, uint64_t sum)
{
    outcome->rows++;
    outcome->digest += hash_pair((uint64_t)window_ns, sum);
}

struct peer {
    uint64_t address[2];
    uint64_t sum;
    bool is_used;
};

static void close_window(struct peer *peers, size_t capacity, int64_t window_ns,
                         struct outcome *outcome)
{
    for (size_t i = 0; i < capacity; i++) {
        if (peers[i].is_used)
            add_row(outcome, window_ns, peers[i].sum);
        peers[i] = (struct peer){0};
    }
}

/* It knows that time never goes back, and how many addresses there are, and formats none. */
static bool run_loop(const struct load *load, struct outcome *outcome)
{
    size_t capacity = 16;
    int64_t window_ns = 0;

    while (capacity < load->addresses * 4)
        capacity *= 2;

    struct peer *peers = calloc(capacity, sizeof *peers);
    if (!peers)
        return false;
    for (const struct transfer *row = load->transfers; row < load->transfers + load->count; row++) {
        uint64_t address[2];

        if (row->is_send)
            continue;
        if (row->time_ns >= window_ns + NS_PER_SECOND) {
            close_window(peers, capacity, window_ns, outcome);
            window_ns = row->time_ns - row->time_ns % NS_PER_SECOND;
        }
        memcpy(address, row->remote_address, sizeof address);

        size_t at = hash_number(address[0] ^ address[1]) & (capacity - 1);
        while (peers[at].is_used && memcmp(peers[at].address, address, sizeof address) != 0)
            at = (at + 1) & (capacity - 1);
        peers[at] = (struct peer){{address[0], address[1]}, peers[at].sum + row->size, true};
    }
    close_window(peers, capacity, window_ns, outcome);
    free(peers);
    return true;
}

static bool on_rows(void *outcome, const struct row_batch *rows)
{
    for (size_t row = 0; row < rows->row_count; row++)
        add_row(outcome, column_get(&rows->columns[1], row).integer,
                (uint64_t)column_get(&rows->columns[2], row).integer);
    return true;
}

static bool run_query(const struct load *load, struct outcome *outcome)
{
    struct query_error mistake;
    struct error err;
    struct query *query =
        query_compile(TEXT_OF(QUERY), &(struct query_options){.is_live = true}, &mistake);
    struct query_run *run =
        query ? query_run_open(query, (struct query_limits){0},
                               (struct query_receiver){on_rows, NULL, outcome}, &err)
              : NULL;
    bool is_done = false;

    if (run) {
        const struct event_handler handler = query_run_handler(run);

        for (size_t done = 0; done < load->count;) {
            size_t end =
                load->count - done < TRANSFERS_A_PUMP ? load->count : done + TRANSFERS_A_PUMP;

            handler.on_progress(handler.context, load->transfers[done].time_ns);
            while (done < end)
                handler.on_transfer(handler.context, &load->transfers[done++]);
        }
        is_done = query_run_finish(run, &err);
    }
    if (!is_done)
        fprintf(stderr, "%s\n", query ? err.message : mistake.message);
    query_run_close(run);
    query_free(query);
    return is_done;
}

/* Directions, addresses and sizes are random. */
static void invent(struct load *load)
{
    for (size_t i = 0; i < load->count; i++) {
        uint64_t bits = hash_pair(1, i), peer = hash_pair(2, i) % load->addresses;

        load->transfers[i] = (struct transfer){
            .time_ns =
                1767607200 * NS_PER_SECOND + (int64_t)i * (NS_PER_SECOND / TRANSFERS_A_SECOND),
            .size = bits >> 48,
            .count = 1,
            .remote_address =
                {[10] = 0xFF, 0xFF, 10, (uint8_t)(peer >> 16), (uint8_t)(peer >> 8), (uint8_t)peer},
            .is_send = bits & 1,
        };
    }
}

static size_t argument(int argc, char **argv, int position, size_t usual)
{
    uint64_t number = usual;

    return position >= argc || text_to_u64(text_from(argv[position]), &number) ? number : 0;
}

int main(int argc, char **argv)
{
    bool (*const ways[2])(const struct load *, struct outcome *) = {run_query, run_loop};
    struct load load = {NULL, argument(argc, argv, 1, 4000000), argument(argc, argv, 2, 1000)};
    struct outcome outcomes[2];
    double best_s[2] = {0};
    bool is_right = true;

    if (argc > 3 || load.count == 0 || load.addresses == 0 || load.addresses > MAX_ADDRESSES) {
        fputs("usage: query_events [TRANSFERS [ADDRESSES]]\n", stderr);
        return 2;
    }
    load.transfers = calloc(load.count, sizeof *load.transfers);
    if (!load.transfers) {
        fputs("out of memory\n", stderr);
        return 1;
    }
    invent(&load);
    for (int i = 0; i < 2 * TRIES; i++) {
        clock_t start = clock();

        outcomes[i % 2] = (struct outcome){0};
        is_right &= ways[i % 2](&load, &outcomes[i % 2]);

        double took_s = (double)(clock() - start) / CLOCKS_PER_SEC;
        if (i < 2 || took_s < best_s[i % 2])
            best_s[i % 2] = took_s;
    }
    free(load.transfers);
    if (!is_right || outcomes[0].rows != outcomes[1].rows ||
        outcomes[0].digest != outcomes[1].digest) {
        fputs("the query and the loop disagree\n", stderr);
        return 1;
    }
    printf("{\"transfers\":%zu,\"addresses\":%zu,\"rows\":%zu,\"query_cpu_s\":%.6f,\"loop_cpu_s\":%"
           ".6f}\n",
           load.count, load.addresses, (size_t)outcomes[0].rows, best_s[0], best_s[1]);
    return 0;
}
