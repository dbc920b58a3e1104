/* Open sockets are listed at the end of each period, and what they have gained is dated just before
 * that end, so that it falls in the right window. A socket's last gain comes with its notice. */
#include "sources/events/linux/ledger.h"

#include "base/array.h"
#include "base/calendar.h"
#include "base/map.h"
#include "os/clock.h"
#include "sources/events/event_stream.h"
#include "sources/events/linux/sock_diag.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum {
    MAX_ACCOUNTS = 1 << 20,
    SHORTEST_PERIOD_NS = 100 * NS_PER_MS,
    LONGEST_PERIOD_NS = NS_PER_SECOND,
    /* A socket leaves the list when its connection ends, but its notice comes only when its program
     * closes it, or never if there was no room. */
    KEEP_UNLISTED_MS = 60000,
    KERNEL_TICK_MS = 10, /* the most that a socket's quiet time is off by */
    GATHER_MS = 2,       /* between two reads of notices, so that each need not wake us */
};

struct account {
    uint64_t cookie;
    uint64_t received, sent; /* as far as they have been told */
    uint64_t listed_ms;
};

struct ledger {
    struct sock_diag *diag;
    int64_t period_ns;
    int64_t listed_ns; /* the end of the period that was listed last */
    uint64_t opened_ms;
    uint32_t dropped;
    struct log *log;
    bool has_told_of_limit;

    struct account *accounts;
    size_t count, capacity;
    struct map index_of; /* by cookie */

    /* Of the reports that are coming. */
    const struct event_handler *handler; /* NULL while the opening balances are taken */
    int64_t time_ns;                     /* 0 for the present */
    uint64_t now_ms;
};

static void remove_account(struct ledger *self, size_t index)
{
    map_remove(&self->index_of, self->accounts[index].cookie);
    self->accounts[index] = self->accounts[--self->count];
    if (index < self->count)
        map_put(&self->index_of, self->accounts[index].cookie, (uint32_t)index);
}

/* A socket without an account is new, unless it has been quiet since before the ledger was opened,
 * or for so long that its account may have been removed. */
static struct account first_balance(const struct ledger *self, const struct socket_report *report)
{
    uint64_t age_ms = self->now_ms - self->opened_ms;

    if (report->quiet_ms > age_ms + KERNEL_TICK_MS || report->quiet_ms >= KEEP_UNLISTED_MS)
        return (struct account){report->cookie, report->received, report->sent};
    return (struct account){report->cookie};
}

static struct account *find_account(struct ledger *self, const struct socket_report *report)
{
    uint32_t index;

    if (map_get(&self->index_of, report->cookie, &index))
        return &self->accounts[index];
    if (self->count == MAX_ACCOUNTS ||
        !ARRAY_RESERVE(self->accounts, self->capacity, self->count + 1) ||
        !map_put(&self->index_of, report->cookie, (uint32_t)self->count))
        return NULL;
    self->accounts[self->count] = first_balance(self, report);
    return &self->accounts[self->count++];
}

static void tell_gain(const struct ledger *self, const struct socket_report *report, bool is_send,
                      uint64_t *told)
{
    uint64_t total = is_send ? report->sent : report->received;

    if (total <= *told)
        return;

    struct transfer transfer = {
        .time_ns = self->time_ns != 0 ? self->time_ns : clock_utc_ns(),
        .size = total - *told,
        .count = 1,
        .remote_port = report->remote_port,
        .local_port = report->local_port,
        .is_send = is_send,
        .pid = -1,
    };
    memcpy(transfer.remote_address, report->remote_address, sizeof transfer.remote_address);
    if (self->handler && self->handler->on_transfer)
        self->handler->on_transfer(self->handler->context, &transfer);
    *told = total;
}

static void on_report(void *context, const struct socket_report *report)
{
    struct ledger *self = context;

    self->now_ms = clock_monotonic_ns() / NS_PER_MS;

    struct account *account = find_account(self, report);
    if (!account) {
        if (self->count == MAX_ACCOUNTS)
            log_warn_once(self->log, &self->has_told_of_limit,
                          "the bytes of sockets past the limit of %d are lost", MAX_ACCOUNTS);
        if (self->handler)
            self->handler->on_lost(self->handler->context, 1);
        return;
    }
    tell_gain(self, report, false, &account->received);
    tell_gain(self, report, true, &account->sent);
    account->listed_ms = self->now_ms;
    if (report->is_destroyed)
        remove_account(self, (size_t)(account - self->accounts));
}

static int64_t period_start(const struct ledger *self, int64_t time_ns)
{
    return time_ns - time_ns % self->period_ns;
}

struct ledger *ledger_open(const struct scan *scan, struct log *log, struct error *err)
{
    struct ledger *self = calloc(1, sizeof *self);
    int64_t window_ns = scan->window_ns;

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    if (window_ns == 0 || window_ns > LONGEST_PERIOD_NS)
        self->period_ns = LONGEST_PERIOD_NS;
    else
        self->period_ns = window_ns < SHORTEST_PERIOD_NS ? SHORTEST_PERIOD_NS : window_ns;
    self->log = log;
    self->opened_ms = clock_monotonic_ns() / NS_PER_MS;
    self->diag = sock_diag_open(on_report, self, err);
    if (!self->diag || !sock_diag_list(self->diag, err) ||
        !sock_diag_read_notices(self->diag, 0, err)) {
        ledger_close(self);
        return NULL;
    }
    self->listed_ns = period_start(self, clock_utc_ns());
    return self;
}

void ledger_close(struct ledger *ledger)
{
    if (!ledger)
        return;
    sock_diag_close(ledger->diag);
    map_release(&ledger->index_of);
    free(ledger->accounts);
    free(ledger);
}

static bool list_sockets(struct ledger *self, int64_t period_end_ns, struct error *err)
{
    self->listed_ns = period_end_ns;
    self->time_ns = period_end_ns - 1;
    if (!sock_diag_list(self->diag, err))
        return false;
    self->time_ns = 0;

    uint64_t now_ms = clock_monotonic_ns() / NS_PER_MS;
    for (size_t i = self->count; i-- > 0;) {
        if (now_ms - self->accounts[i].listed_ms > KEEP_UNLISTED_MS)
            remove_account(self, i);
    }
    return true;
}

static int wait_ms(const struct ledger *self)
{
    int64_t left_ms = (self->listed_ns + self->period_ns - clock_utc_ns()) / NS_PER_MS + 1;
    int64_t longest_ms = EVENT_STREAM_WAIT_MS - GATHER_MS;

    return left_ms < 0 ? 0 : (int)(left_ms < longest_ms ? left_ms : longest_ms);
}

bool ledger_pump(struct ledger *ledger, const struct event_handler *handler, struct error *err)
{
    ledger->handler = handler;
    uv_sleep(GATHER_MS);
    if (!sock_diag_read_notices(ledger->diag, wait_ms(ledger), err))
        return false;

    int64_t start_ns = period_start(ledger, clock_utc_ns());
    if (start_ns != ledger->listed_ns && !list_sockets(ledger, start_ns, err))
        return false;

    uint32_t dropped = sock_diag_dropped(ledger->diag);
    if (dropped != ledger->dropped)
        handler->on_lost(handler->context, dropped - ledger->dropped);
    ledger->dropped = dropped;
    handler->on_progress(handler->context, ledger->listed_ns);
    return true;
}
