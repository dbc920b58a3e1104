/* The functions of sock_diag.h are stood in for, since no test can have a million sockets. */
#include "base/calendar.h"
#include "sources/events/linux/ledger.h"
#include "sources/events/linux/sock_diag.h"
#include "support/unit.h"

#include <stdlib.h>

enum { LIMIT = 1 << 20, SOCKETS = LIMIT + 3 };

/* From its second list on it has all the sockets, each with one byte received. */
struct sock_diag {
    void (*on_report)(void *context, const struct socket_report *);
    void *context;
    int lists;
};

struct sock_diag *sock_diag_open(void (*on_report)(void *context, const struct socket_report *),
                                 void *context, struct error *err)
{
    struct sock_diag *diag = malloc(sizeof *diag);

    (void)err;
    if (diag)
        *diag = (struct sock_diag){on_report, context};
    return diag;
}

void sock_diag_close(struct sock_diag *diag)
{
    free(diag);
}

bool sock_diag_list(struct sock_diag *diag, struct error *err)
{
    (void)err;
    for (uint64_t cookie = 1; diag->lists > 0 && cookie <= SOCKETS; cookie++)
        diag->on_report(diag->context, &(struct socket_report){cookie, .received = 1});
    diag->lists++;
    return true;
}

bool sock_diag_read_notices(struct sock_diag *diag, int wait_ms, struct error *err)
{
    (void)diag;
    (void)wait_ms;
    (void)err;
    return true;
}

uint32_t sock_diag_dropped(const struct sock_diag *diag)
{
    (void)diag;
    return 0;
}

struct sums {
    uint64_t received, lost;
};

static void on_transfer(void *sums, const struct transfer *transfer)
{
    ((struct sums *)sums)->received += transfer->size;
}

static void on_lost(void *sums, uint64_t count)
{
    ((struct sums *)sums)->lost += count;
}

static void on_progress(void *sums, int64_t time_ns)
{
    (void)sums;
    (void)time_ns;
}

TEST(sockets_past_the_limit_are_counted_as_lost)
{
    struct sums sums = {0};
    const struct event_handler handler = {NULL, on_transfer, on_progress, on_lost, NULL, &sums};
    struct unit_log said;
    struct error err;

    unit_cap_memory(256);

    struct ledger *ledger =
        ledger_open(&(struct scan){TABLE_TCP, .window_ns = NS_PER_MS}, unit_log_start(&said), &err);
    WHILE (sums.received == 0)
        assert_true(ledger_pump(ledger, &handler, &err));
    assert_int_equal(sums.received, LIMIT);
    assert_int_equal(sums.lost, SOCKETS - LIMIT);
    assert_int_equal(unit_count(said.lines, "the limit of 1048576"), 1);
    ledger_close(ledger);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sockets_past_the_limit_are_counted_as_lost),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
