/* Makes batches of the table `tcp` from single transfers. */
#include "base/hash.h"
#include "query/dictionary.h"
#include "query/scalar.h"
#include "query/stage.h"

#include <string.h>
#include <uv.h>

struct transfer_feed {
    uint32_t reads; /* scan.columns */
    bool wants[2];  /* rows of each direction */
    size_t count;
    struct dictionary addresses, processes;
    int64_t times[BATCH_ROWS], sizes[BATCH_ROWS], weights[BATCH_ROWS];
    uint32_t directions[BATCH_ROWS], address_codes[BATCH_ROWS], process_codes[BATCH_ROWS];
    int64_t remote_ports[BATCH_ROWS], local_ports[BATCH_ROWS];
    struct value pids[BATCH_ROWS];
    uint64_t raw_addresses[BATCH_ROWS][2];
};

enum {
    RARE_COLUMNS = 1 << TCP_REMOTE_PORT | 1 << TCP_LOCAL_PORT | 1 << TCP_PID | 1 << TCP_PROCESS,
};

/* By is_send. */
static const struct value directions[] = {
    {VALUE_STRING, .text = {"recv", 4}},
    {VALUE_STRING, .text = {"send", 4}},
};

bool transfer_feed_open(struct query_run *run)
{
    struct transfer_feed *feed = run->transfers = ARENA_TAKE(&run->arena, struct transfer_feed, 1);

    if (!feed)
        return false;
    /* The arrays are left alone, so that those that are not read take no memory. */
    feed->reads = run->query->scan.columns;
    feed->count = 0;
    feed->addresses = feed->processes = DICTIONARY(&run->budget);
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        const struct value row[TCP_COLUMNS] = {[TCP_DIRECTION] = directions[i]};

        feed->wants[i] = query_run_wants(run, row, 1 << TCP_DIRECTION);
    }
    return true;
}

void transfer_feed_close(struct transfer_feed *feed)
{
    if (!feed)
        return;
    dictionary_release(&feed->addresses);
    dictionary_release(&feed->processes);
}

static uint32_t add_address(struct dictionary *addresses, uint64_t key, const uint8_t *address)
{
    static const uint8_t mapped[12] = {[10] = 0xFF, 0xFF};
    char text[INET6_ADDRSTRLEN] = "";
    size_t size = 0;

    if (memcmp(address, mapped, sizeof mapped) != 0) {
        uv_inet_ntop(AF_INET6, address, text, sizeof text);
        return dictionary_add(addresses, key, text_from(text));
    }
    /* By hand, since printf would cost more than all else that is done for a new address. */
    for (size_t i = sizeof mapped; i < sizeof mapped + 4; i++) {
        if (address[i] >= 100)
            text[size++] = (char)('0' + address[i] / 100);
        if (address[i] >= 10)
            text[size++] = (char)('0' + address[i] / 10 % 10);
        text[size++] = (char)('0' + address[i] % 10);
        text[size++] = '.';
    }
    return dictionary_add(addresses, key, (struct text){text, size - 1});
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

void transfer_feed_add(void *context, const struct transfer *transfer)
{
    struct query_run *run = context;
    struct transfer_feed *feed = run->transfers;
    size_t row = feed->count;

    run->counts.rows.seen += transfer->count;
    feed->times[row] = transfer->time_ns;
    feed->sizes[row] = (int64_t)transfer->size;
    feed->weights[row] = (int64_t)transfer->count;
    feed->directions[row] = transfer->is_send;
    memcpy(feed->raw_addresses[row], transfer->remote_address, sizeof transfer->remote_address);
    /* A row that is not wanted is written over, which costs less than a branch on its direction. */
    feed->count += feed->wants[transfer->is_send];
    if (feed->reads & RARE_COLUMNS)
        add_rare_columns(feed, row, transfer);
    if (feed->count == BATCH_ROWS)
        transfer_feed_flush(run);
}

static void code_addresses(struct transfer_feed *feed)
{
    for (size_t row = 0; row < feed->count; row++) {
        const uint64_t *halves = feed->raw_addresses[row];
        uint64_t key = hash_number(halves[0]) ^ halves[1];

        if (!map_get(&feed->addresses.codes, key, &feed->address_codes[row]))
            feed->address_codes[row] = add_address(&feed->addresses, key, (const uint8_t *)halves);
    }
}

void transfer_feed_flush(struct query_run *run)
{
    struct transfer_feed *feed = run->transfers;
    struct column *columns = run->columns;

    if (feed->reads & 1 << TCP_REMOTE_ADDR)
        code_addresses(feed);
    columns[TCP_TIME] = column_integers(VALUE_DATETIME, feed->times);
    columns[TCP_DIRECTION] = column_coded(directions, COUNT_OF(directions), feed->directions);
    columns[TCP_SIZE] = column_integers(VALUE_LONG, feed->sizes);
    columns[TCP_REMOTE_ADDR] = dictionary_column(&feed->addresses, feed->address_codes);
    columns[TCP_REMOTE_PORT] = column_integers(VALUE_LONG, feed->remote_ports);
    columns[TCP_LOCAL_PORT] = column_integers(VALUE_LONG, feed->local_ports);
    columns[TCP_PID] = column_values(feed->pids);
    columns[TCP_PROCESS] = dictionary_column(&feed->processes, feed->process_codes);
    columns[SLOT_WEIGHT] = column_integers(VALUE_LONG, feed->weights);
    if (feed->count > 0)
        run_push(run, feed->count);
    feed->count = 0;
    dictionary_trim(&feed->addresses);
    dictionary_trim(&feed->processes);
}
