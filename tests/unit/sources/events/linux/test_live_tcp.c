/* Through eBPF. */
#include "os/clock.h"
#include "sources/events/linux/probe.h"
#include "sources/events/linux/rig.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <linux/net_tstamp.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <uv.h>

enum { PEER_COLUMNS = 1 << TCP_TIME | 1 << TCP_DIRECTION | 1 << TCP_SIZE | 1 << TCP_REMOTE_ADDR };

static const struct scan summed = {TABLE_TCP, PEER_COLUMNS, .window_ns = 1000 * MILLISECOND_NS,
                                   .may_merge = true};
static const struct scan summed_by_all = {TABLE_TCP, ALL_COLUMNS, .may_merge = true};
static const struct scan streamed = {TABLE_TCP, ALL_COLUMNS};

static void open_with_ebpf(struct watch *watch, struct scan scan)
{
    if (geteuid() != 0)
        skip();
    open_watch(watch, scan);
    if (watch->said.lines[0] != '\0') {
        print_message("%s", watch->said.lines);
        live_tcp_class.close(watch->stream);
        skip();
    }
}

/* One packet, and a call of the server's for each of its bytes. */
static void trickle(struct pair pair, size_t size)
{
    put(pair.client, size);
    for (size_t i = 0; i < size; i++)
        take(pair.server, 1, 0);
}

TEST(calls_are_summed_in_the_kernel_by_the_columns_that_are_read)
{
    struct watch watch;

    open_with_ebpf(&watch, summed);
    for (int i = 0; i < 200; i++) {
        struct pair pair = connect_pair(&watch, i % 2 ? AF_INET : AF_INET6);

        exchange(pair, 1000, 7);
        close_pair(pair);
    }
    expect_and_close(&watch, 200000, 1400);
    assert_int_equal(watch.calls, 400);
    assert_in_range(watch.rows, 2, 100);
    assert_int_equal(watch.last.remote_port, 0);
    assert_int_equal(watch.last.pid, -1);
}

static void *take_under_another_name(void *server)
{
    prctl(PR_SET_NAME, "worker");
    take(*(int *)server, 5, 0);
    return NULL;
}

static void check_every_column(struct scan scan)
{
    struct watch watch;
    char name[16];
    pthread_t thread;

    open_with_ebpf(&watch, scan);
    watch.peer = in6addr_loopback;

    struct pair pair = connect_pair(&watch, AF_INET6);
    uint16_t remote_port = port_of(pair.client);
    int64_t before_ns = clock_utc_ns();
    watch.local_port = port_of(pair.server);
    /* Both ends have finished before the read, so the kernel has taken the port back. */
    put(pair.client, 5);
    shutdown(pair.client, SHUT_WR);
    shutdown(pair.server, SHUT_WR);
    pthread_create(&thread, NULL, take_under_another_name, &pair.server);
    pthread_join(thread, NULL);

    int64_t after_ns = clock_utc_ns();
    close_pair(pair);
    expect_and_close(&watch, 5, 0);
    prctl(PR_GET_NAME, name);
    assert_string_equal(watch.process, name);
    assert_int_equal(watch.last.pid, getpid());
    assert_int_equal(watch.last.remote_port, remote_port);
    assert_in_range(watch.last.time_ns, before_ns - MILLISECOND_NS, after_ns + MILLISECOND_NS);
}

TEST(a_streamed_transfer_has_every_column)
{
    check_every_column(streamed);
}

TEST(so_has_a_merged_one)
{
    check_every_column(summed_by_all);
}

TEST(a_scan_that_may_not_merge_gets_each_call)
{
    struct watch watch;

    open_with_ebpf(&watch, streamed);

    struct pair pair = connect_pair(&watch, AF_INET);
    trickle(pair, 3000);
    close_pair(pair);
    expect_and_close(&watch, 3000, 0);
    assert_int_equal(watch.rows, 3000);
}

TEST(peeks_failures_the_error_queue_and_udp_do_not_count)
{
    const int stamps = SOF_TIMESTAMPING_TX_SCHED | SOF_TIMESTAMPING_SOFTWARE;
    struct watch watch;
    char bytes[256];

    open_with_ebpf(&watch, summed);

    struct pair pair = connect_pair(&watch, AF_INET);
    assert_int_equal(recv(pair.server, bytes, 1, MSG_DONTWAIT), -1);
    put(pair.client, 100);
    take(pair.server, 100, MSG_PEEK);
    take(pair.server, 60, MSG_TRUNC);
    take(pair.server, 30, 0); /* and 10 are never read */

    setsockopt(pair.server, SOL_SOCKET, SO_TIMESTAMPING, &stamps, sizeof stamps);
    put(pair.server, 3);
    poll(&(struct pollfd){pair.server}, 1, PATIENCE_MS);
    assert_true(recv(pair.server, bytes, sizeof bytes, MSG_ERRQUEUE) > 0);
    shutdown(pair.server, SHUT_WR);
    assert_int_equal(send(pair.server, bytes, 50, MSG_NOSIGNAL), -1);
    close_pair(pair);

    pair.client = bound_socket(AF_INET, SOCK_DGRAM, watch.peer);
    pair.server = bound_socket(AF_INET, SOCK_DGRAM, server_address(watch.peer));
    connect_to(pair.client, pair.server);
    connect_to(pair.server, pair.client);
    exchange(pair, 500, 500);
    close_pair(pair);
    expect_and_close(&watch, 90, 3);
}

TEST(a_send_that_was_cut_short_counts_what_was_taken)
{
    enum { SIZE = 32 << 20 };
    void *bytes = mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct watch watch;

    open_with_ebpf(&watch, summed);

    struct pair pair = connect_pair(&watch, AF_INET);
    ssize_t sent = send(pair.server, bytes, SIZE, MSG_DONTWAIT);
    assert_in_range(sent, 1, SIZE - 1);
    close_pair(pair);
    munmap(bytes, SIZE);
    expect_and_close(&watch, 0, (uint64_t)sent);
}

TEST(sendfile_and_splice_count_as_far_as_the_probe_says)
{
    struct watch watch;
    struct obstacle obstacle;

    open_with_ebpf(&watch, summed);

    struct probe *probe = probe_open(&summed, NULL, &obstacle);
    bool sees_splice = probe_sees_splice(probe);
    probe_close(probe);
    move_without_copying(&watch);
    expect_and_close(&watch, sees_splice ? 700 : 0, 3700);
}

TEST(sums_part_at_the_borders_of_utc_windows)
{
    enum { WINDOW_NS = 150 * MILLISECOND_NS };
    uint64_t at_least[WINDOWS] = {0}, at_most[WINDOWS] = {0};
    struct watch watch;

    open_with_ebpf(
        &watch, (struct scan){TABLE_TCP, PEER_COLUMNS, .window_ns = WINDOW_NS, .may_merge = true});

    struct pair pair = connect_pair(&watch, AF_INET);
    for (int i = 0; i < 500; i++) {
        int64_t first = (clock_utc_ns() - MILLISECOND_NS) / WINDOW_NS;
        trickle(pair, 1);
        int64_t last = (clock_utc_ns() + MILLISECOND_NS) / WINDOW_NS;

        at_least[first % WINDOWS] += first == last;
        for (int64_t window = first; window <= last; window++)
            at_most[window % WINDOWS]++;
        uv_sleep(1); /* so that the calls span several windows */
    }
    close_pair(pair);
    expect_and_close(&watch, 500, 0);
    for (size_t i = 0; i < WINDOWS; i++)
        assert_in_range(watch.bytes_in_window[i], at_least[i], at_most[i]);
}

struct trickler {
    struct pair pair;
    pthread_t thread;
    _Atomic bool stops;
    uint64_t bytes;
};

static void *keep_trickling(void *context)
{
    for (struct trickler *trickler = context; !trickler->stops; trickler->bytes += 1000)
        trickle(trickler->pair, 1000);
    return NULL;
}

TEST(no_byte_is_mislaid_or_late_while_tables_are_swapped_under_busy_threads)
{
    struct trickler tricklers[4] = {0};
    struct watch watch;
    uint64_t bytes = 0;

    open_with_ebpf(&watch, summed);
    for (size_t i = 0; i < COUNT_OF(tricklers); i++) {
        tricklers[i].pair = connect_pair(&watch, AF_INET);
        pthread_create(&tricklers[i].thread, NULL, keep_trickling, &tricklers[i]);
    }
    for (int i = 0; i < 4; i++)
        pump(&watch);
    for (size_t i = 0; i < COUNT_OF(tricklers); i++) {
        tricklers[i].stops = true;
        pthread_join(tricklers[i].thread, NULL);
        close_pair(tricklers[i].pair);
        bytes += tricklers[i].bytes;
    }
    catch_up(&watch);
    live_tcp_class.close(watch.stream);
    /* A kernel that preempts itself skips some calls, each of one byte, and says how many. */
    assert_in_range(bytes - watch.received, 0, watch.lost);
    assert_in_range(watch.lost, 0, bytes / 2);
    assert_int_equal(watch.late, 0);
}

TEST(what_finds_no_room_in_the_table_comes_through_the_ring)
{
    enum { CONNECTIONS = 2500 }; /* of four keys each, which the ring alone could hold */
    struct watch watch;

    /* Once the table is full, the rest of the machine's traffic goes to the ring as well. */
    for (int tries_left = 10;; tries_left--) {
        open_with_ebpf(&watch, summed_by_all);
        make_short_connections(&watch, CONNECTIONS);
        catch_up(&watch);
        if (watch.lost == 0 || tries_left == 0)
            break;
        live_tcp_class.close(watch.stream);
    }
    expect_and_close(&watch, 10 * CONNECTIONS, CONNECTIONS);
}

TEST(what_finds_no_room_in_the_ring_is_counted_as_lost)
{
    enum { CALLS = 40 * 4000 };
    struct watch watch;

    unit_cap_memory(256);
    open_with_ebpf(&watch, streamed);

    struct pair pair = connect_pair(&watch, AF_INET);
    for (int i = 0; i < CALLS / 4000; i++)
        trickle(pair, 4000);
    catch_up(&watch);
    assert_in_range(watch.received, 1, CALLS - 1);
    assert_true(watch.received + watch.lost >= CALLS);
    assert_int_equal(unit_count(watch.said.lines, "the limit of 8 MB"), 1);

    watch.received = 0;
    exchange(pair, 5, 6);
    close_pair(pair);
    expect_and_close(&watch, 5, 6);
}

static size_t count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    size_t count = 0;

    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

/* Descriptors are all that keeps a program attached. */
TEST(closing_detaches_everything)
{
    size_t before = count_descriptors();
    struct watch watch;

    open_with_ebpf(&watch, summed);
    assert_true(count_descriptors() > before);
    live_tcp_class.close(watch.stream);
    assert_int_equal(count_descriptors(), before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_are_summed_in_the_kernel_by_the_columns_that_are_read),
        cmocka_unit_test(a_streamed_transfer_has_every_column),
        cmocka_unit_test(so_has_a_merged_one),
        cmocka_unit_test(a_scan_that_may_not_merge_gets_each_call),
        cmocka_unit_test(peeks_failures_the_error_queue_and_udp_do_not_count),
        cmocka_unit_test(a_send_that_was_cut_short_counts_what_was_taken),
        cmocka_unit_test(sendfile_and_splice_count_as_far_as_the_probe_says),
        cmocka_unit_test(sums_part_at_the_borders_of_utc_windows),
        cmocka_unit_test(no_byte_is_mislaid_or_late_while_tables_are_swapped_under_busy_threads),
        cmocka_unit_test(what_finds_no_room_in_the_table_comes_through_the_ring),
        cmocka_unit_test(what_finds_no_room_in_the_ring_is_counted_as_lost),
        cmocka_unit_test(closing_detaches_everything),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
