/* Through sock_diag, without privileges. */
#include "os/clock.h"
#include "sources/events/linux/rig.h"

#include <linux/sock_diag.h>
#include <unistd.h>
#include <uv.h>

enum { NOBODY = 65534 };

static void open_unprivileged(struct watch *watch, struct scan scan)
{
    uid_t user = geteuid();

    assert_int_equal(seteuid(user == 0 ? NOBODY : user), 0);
    open_watch(watch, scan);
    assert_int_equal(seteuid(user), 0);
    assert_contains(watch->said.lines, "come from sock_diag");
}

/* Notices leave the kernel from a queue of work, so progress does not vouch for them. */
static void await(struct watch *watch, uint64_t received, uint64_t sent)
{
    for (int64_t end_ns = clock_utc_ns() + (int64_t)PATIENCE_MS * MILLISECOND_NS;
         (watch->received < received || watch->sent < sent) && clock_utc_ns() < end_ns;)
        pump(watch);
}

static void await_and_close(struct watch *watch, uint64_t received, uint64_t sent)
{
    await(watch, received, sent);
    expect_and_close(watch, received, sent);
}

static const struct scan often = {TABLE_TCP, ALL_COLUMNS, .window_ns = 100 * MILLISECOND_NS};

TEST(the_fallback_sees_short_connections)
{
    struct watch watch;

    open_unprivileged(&watch, often);
    for (int i = 0; i < 40; i++) {
        struct pair pair = connect_pair(&watch, i % 2 ? AF_INET : AF_INET6);

        exchange(pair, 1000, 7);
        close(pair.client);
        close(pair.server);
    }
    await_and_close(&watch, 40000, 280);
    assert_int_equal(watch.last.pid, -1);
}

TEST(the_fallback_counts_an_open_connection_from_its_own_start_and_once)
{
    struct watch watch = {.peer = in6addr_loopback};
    struct pair pair = connect_pair(&watch, AF_INET6);

    exchange(pair, 4000, 4000);
    open_unprivileged(&watch, often);
    watch.peer = in6addr_loopback;
    watch.local_port = port_of(pair.server);
    for (uint64_t round = 1; round <= 3; round++) {
        exchange(pair, 100, 10);
        catch_up(&watch);
        assert_int_equal(watch.received, 100 * round);
        assert_int_equal(watch.last.remote_port, port_of(pair.client));
    }
    exchange(pair, 1, 1);
    close(pair.client);
    catch_up(&watch);
    close(pair.server);
    await_and_close(&watch, 301, 31);
    assert_int_equal(watch.late, 0);
}

TEST(the_fallback_leaves_out_a_connection_that_had_ended_before_it_began)
{
    struct watch watch = {.peer = in6addr_loopback};
    struct pair pair = connect_pair(&watch, AF_INET6);
    uint16_t port = port_of(pair.server);

    exchange(pair, 4000, 4000);
    close(pair.client);
    shutdown(pair.server, SHUT_WR);
    uv_sleep(100); /* its silence must be older than the stream, on the kernel's coarse clock */
    open_unprivileged(&watch, often);
    watch.peer = in6addr_loopback;
    watch.local_port = port;
    close(pair.server);
    catch_up(&watch);
    expect_and_close(&watch, 0, 0);
}

TEST(the_fallback_sees_sendfile_and_splice)
{
    struct watch watch;

    open_unprivileged(&watch, often);
    move_without_copying(&watch);
    await(&watch, 699, 3700);
    live_tcp_class.close(watch.stream);
    assert_in_range(watch.received, 699, 700);
    assert_int_equal(watch.sent, 3700);
}

/* Of this process's netlink sockets; there is only the stream's one that listens. */
static uint32_t count_dropped_notices(void)
{
    uint32_t dropped = 0;

    for (int handle = 0; handle < 64; handle++) {
        uint32_t memory[SK_MEMINFO_VARS] = {0};
        int family = 0;

        getsockopt(handle, SOL_SOCKET, SO_DOMAIN, &family, &(socklen_t){sizeof family});
        getsockopt(handle, SOL_SOCKET, SO_MEMINFO, memory, &(socklen_t){sizeof memory});
        dropped += family == AF_NETLINK ? memory[SK_MEMINFO_DROPS] : 0;
    }
    return dropped;
}

TEST(the_fallback_counts_the_notices_that_found_no_room)
{
    struct watch watch;

    open_unprivileged(&watch, often);
    WHILE (count_dropped_notices() == 0)
        make_short_connections(&watch, 100);

    uint32_t dropped = count_dropped_notices();
    catch_up(&watch);
    live_tcp_class.close(watch.stream);
    assert_in_range(dropped, 1, watch.lost);
    assert_true(watch.sent > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fallback_sees_short_connections),
        cmocka_unit_test(the_fallback_counts_an_open_connection_from_its_own_start_and_once),
        cmocka_unit_test(the_fallback_leaves_out_a_connection_that_had_ended_before_it_began),
        cmocka_unit_test(the_fallback_sees_sendfile_and_splice),
        cmocka_unit_test(the_fallback_counts_the_notices_that_found_no_room),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
