/* Makes batches of the table `tcp` from single transfers. */
#include "base/hash.h"
#include "query/dictionary.h"
#include "query/scalar.h"
#include "query/stage.h"

#include <string.h>
#include <uv.h>

struct transfer_feed {
    uint32_t reads; /* scan.columns */
    size_t count;
    uint64_t weight; /* of all rows */
    struct dictionary addresses, processes;
    int64_t times[BATCH_ROWS], sizes[BATCH_ROWS], weights[BATCH_ROWS];
    uint32_t directions[BATCH_ROWS], address_codes[BATCH_ROWS], process_codes[BATCH_ROWS];
    int64_t remote_ports[BATCH_ROWS], local_ports[BATCH_ROWS];
    struct value pids[BATCH_ROWS];
};

enum {
    RARE_COLUMNS = 1 << TCP_REMOTE_PORT | 1 << TCP_LOCAL_PORT | 1 << TCP_PID | 1 << TCP_PROCESS,
};

bool transfer_feed_open(struct query_run *run)
{
    struct transfer_feed *feed = run->transfers = ARENA_TAKE(&run->arena, struct transfer_feed, 1);

    if (!feed)
        return false;
    /* The arrays are left alone, so that those that are not read take no memory. */
    feed->reads = run->query->scan.columns;
    feed->count = 0;
    feed->weight = 0;
    feed->addresses = feed->processes = DICTIONARY(&run->budget);
    return true;
}

void transfer_feed_close(struct transfer_feed *feed)
{
    if (!feed)
        return;
    dictionary_release(&feed->addresses);
    dictionary_release(&feed->processes);
}

NOT_INLINE static uint32_t add_address(struct dictionary *addresses, uint64_t key,
                                       const uint8_t *address)
{
    static const uint8_t mapped[12] = {[10] = 0xFF, 0xFF};
    char text[INET6_ADDRSTRLEN] = "";

    if (!memcmp(address, mapped, sizeof mapped))
        uv_inet_ntop(AF_INET, address + sizeof mapped, text, sizeof text);
    else
        uv_inet_ntop(AF_INET6, address, text, sizeof text);
    return dictionary_add(addresses, key, text_from(text));
}

NOT_INLINE static void add_rare_columns(struct transfer_feed *feed, size_t row,
                                        const struct transfer *transfer)
{
    feed->remote_ports[row] = transfer->remote_port;
    feed->local_ports[row] = transfer->local_port;
    feed->pids[row] = transfer->pid < 0 ? SCALAR_NULL : value_long(transfer->pid);
    if (feed->reads & 1 << TCP_PROCESS)
        feed->process_codes[row] = dictionary_code(&feed->processes, transfer->process);
}

void transfer_feed_add(void *run, const struct transfer *transfer)
{
    struct transfer_feed *feed = ((struct query_run *)run)->transfers;
    size_t row = feed->count++;

    feed->times[row] = transfer->time_ns;
    feed->sizes[row] = (int64_t)transfer->size;
    feed->weights[row] = (int64_t)transfer->count;
    feed->weight += transfer->count;
    feed->directions[row] = transfer->is_send;
    if (feed->reads & 1 << TCP_REMOTE_ADDR) {
        uint64_t halves[2];

        memcpy(halves, transfer->remote_address, sizeof halves);
        uint64_t key = hash_number(halves[0]) ^ halves[1];
        if (!map_get(&feed->addresses.codes, key, &feed->address_codes[row]))
            feed->address_codes[row] = add_address(&feed->addresses, key, transfer->remote_address);
    }
    if (feed->reads & RARE_COLUMNS)
        add_rare_columns(feed, row, transfer);
    if (row + 1 == BATCH_ROWS)
        transfer_feed_flush(run);
}

void transfer_feed_flush(struct query_run *run)
{
    static const struct value directions[] = {
        {VALUE_STRING, .text = {"recv", 4}},
        {VALUE_STRING, .text = {"send", 4}},
    };
    struct transfer_feed *feed = run->transfers;
    struct column *columns = run->columns;

    if (feed->count == 0)
        return;
    columns[TCP_TIME] = column_integers(VALUE_DATETIME, feed->times);
    columns[TCP_DIRECTION] = column_coded(directions, COUNT_OF(directions), feed->directions);
    columns[TCP_SIZE] = column_integers(VALUE_LONG, feed->sizes);
    columns[TCP_REMOTE_ADDR] = dictionary_column(&feed->addresses, feed->address_codes);
    columns[TCP_REMOTE_PORT] = column_integers(VALUE_LONG, feed->remote_ports);
    columns[TCP_LOCAL_PORT] = column_integers(VALUE_LONG, feed->local_ports);
    columns[TCP_PID] = column_values(feed->pids);
    columns[TCP_PROCESS] = dictionary_column(&feed->processes, feed->process_codes);
    columns[SLOT_WEIGHT] = feed->weight == feed->count ? column_constant(value_long(1))
                                                       : column_integers(VALUE_LONG, feed->weights);
    run->counts.rows.seen += feed->weight;
    run_push(run, feed->count);
    feed->count = 0;
    feed->weight = 0;
    dictionary_trim(&feed->addresses);
    dictionary_trim(&feed->processes);
}
