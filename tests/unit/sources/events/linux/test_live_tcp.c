/* Real traffic on loopback. The rest of the machine's is seen too, so each test has addresses of
 * its own, and counts only those. */
#include "sources/events/linux/live_tcp.h"

#include "os/clock.h"
#include "sources/events/linux/probe.h"
#include "support/unit.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <linux/net_tstamp.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <unistd.h>
#include <uv.h>

enum { NOBODY = 65534, MILLISECOND_NS = 1000000, PATIENCE_MS = 30000, WINDOWS = 1024 };
enum {
    PEER_COLUMNS = 1 << TCP_TIME | 1 << TCP_DIRECTION | 1 << TCP_SIZE | 1 << TCP_REMOTE_ADDR,
    ALL_COLUMNS = (1 << TCP_COLUMNS) - 1,
};

static const struct scan summed = {TABLE_TCP, PEER_COLUMNS, .window_ns = 1000 * MILLISECOND_NS,
                                   .may_merge = true};
static const struct scan summed_by_all = {TABLE_TCP, ALL_COLUMNS, .may_merge = true};
static const struct scan streamed = {TABLE_TCP, ALL_COLUMNS};

/* A stream, and what it has told of one peer. */
struct watch {
    struct event_request request;
    void *stream;
    struct in6_addr peer;
    uint16_t local_port; /* if not 0, only this port's transfers count */
    uint64_t received, sent, calls, rows, lost, late;
    uint64_t bytes_in_window[WINDOWS];
    int64_t progress_ns;
    struct transfer last;
    char process[32];
};

/* The ends of a connection. The server's has the watched peer for its remote address. */
struct pair {
    int client, server;
};

static void on_transfer(void *context, const struct transfer *transfer)
{
    struct watch *watch = context;
    int64_t window_ns = watch->request.scan.window_ns;

    if (memcmp(transfer->remote_address, &watch->peer, 16) != 0 ||
        (watch->local_port != 0 && transfer->local_port != watch->local_port))
        return;
    *(transfer->is_send ? &watch->sent : &watch->received) += transfer->size;
    watch->calls += transfer->count;
    watch->rows++;
    watch->late += transfer->time_ns < watch->progress_ns;
    if (window_ns != 0)
        watch->bytes_in_window[transfer->time_ns / window_ns % WINDOWS] += transfer->size;
    watch->last = *transfer;
    snprintf(watch->process, sizeof watch->process, "%.*s", TEXT_ARGS(transfer->process));
}

static void on_progress(void *context, int64_t time_ns)
{
    ((struct watch *)context)->progress_ns = time_ns;
}

static void on_lost(void *context, uint64_t count)
{
    ((struct watch *)context)->lost += count;
}

static void open_watch(struct watch *watch, struct scan scan)
{
    static uint8_t serial;
    struct error err;
    pid_t pid = getpid();

    *watch = (struct watch){.request.scan = scan};
    memcpy(watch->peer.s6_addr + 10,
           (uint8_t[]){0xFF, 0xFF, 127, (uint8_t)(pid >> 8 | 128), (uint8_t)pid, ++serial}, 6);
    watch->stream = live_tcp_class.open(&watch->request, NULL, &err);
    if (!watch->stream)
        fail_msg("%s", err.message);
}

static void open_with_ebpf(struct watch *watch, struct scan scan)
{
    if (geteuid() != 0)
        skip();
    open_watch(watch, scan);
    if (live_tcp_class.notice(watch->stream)) {
        print_message("%s\n", live_tcp_class.notice(watch->stream));
        live_tcp_class.close(watch->stream);
        skip();
    }
}

static void open_unprivileged(struct watch *watch, struct scan scan)
{
    uid_t user = geteuid();

    assert_int_equal(seteuid(user == 0 ? NOBODY : user), 0);
    open_watch(watch, scan);
    assert_int_equal(seteuid(user), 0);
    assert_contains(live_tcp_class.notice(watch->stream), "come from sock_diag");
}

static void pump(struct watch *watch)
{
    const struct event_handler handler = {NULL, on_transfer, on_progress, on_lost, NULL, watch};
    struct error err;

    if (live_tcp_class.pump(watch->stream, &handler, &err) != PUMP_MORE)
        fail_msg("%s", err.message);
}

/* Until it says that all so far has been told. */
static void catch_up(struct watch *watch)
{
    int64_t now_ns = clock_utc_ns();

    while (watch->progress_ns <= now_ns) {
        assert_true((clock_utc_ns() - now_ns) / MILLISECOND_NS < PATIENCE_MS);
        pump(watch);
    }
}

static void expect_and_close(struct watch *watch, uint64_t received, uint64_t sent)
{
    catch_up(watch);
    live_tcp_class.close(watch->stream);
    assert_int_equal(watch->received, received);
    assert_int_equal(watch->sent, sent);
}

/* --- Traffic -------------------------------------------------------------------------------- */

static int bound_socket(int family, int type, struct in6_addr address)
{
    struct sockaddr_in v4 = {AF_INET, 0, {address.s6_addr32[3]}};
    struct sockaddr_in6 v6 = {AF_INET6, .sin6_addr = address};
    int handle = socket(family, type, 0);

    assert_int_equal(family == AF_INET ? bind(handle, (struct sockaddr *)&v4, sizeof v4)
                                       : bind(handle, (struct sockaddr *)&v6, sizeof v6),
                     0);
    return handle;
}

static void connect_to(int client, int server)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;

    assert_int_equal(getsockname(server, (struct sockaddr *)&address, &size), 0);
    assert_int_equal(connect(client, (struct sockaddr *)&address, size), 0);
}

static uint16_t port_of(int handle)
{
    struct sockaddr_in6 address = {0};

    getsockname(handle, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return ntohs(address.sin6_port);
}

static struct in6_addr server_address(struct in6_addr peer)
{
    if (IN6_IS_ADDR_V4MAPPED(&peer))
        peer.s6_addr32[3] = htonl(INADDR_LOOPBACK);
    return peer;
}

static struct pair connect_pair(const struct watch *watch, int family)
{
    int listener = bound_socket(family, SOCK_STREAM, server_address(watch->peer));
    struct pair pair = {bound_socket(family, SOCK_STREAM, watch->peer)};

    assert_int_equal(listen(listener, 1), 0);
    connect_to(pair.client, listener);
    pair.server = accept(listener, NULL, NULL);
    setsockopt(pair.client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    close(listener);
    return pair;
}

static void close_pair(struct pair pair)
{
    close(pair.server);
    close(pair.client);
}

static void put(int to, size_t size)
{
    static const char zeros[4096];

    assert_int_equal(send(to, zeros, size, 0), size);
}

static void take(int from, size_t size, int flags)
{
    char bytes[4096];

    assert_int_equal(recv(from, bytes, size, MSG_WAITALL | flags), size);
}

static void exchange(struct pair pair, size_t size, size_t reply_size)
{
    put(pair.client, size);
    take(pair.server, size, 0);
    put(pair.server, reply_size);
    take(pair.client, reply_size, 0);
}

/* Each ends in a reset, since so many that linger would use up the machine's ports. */
static void make_short_connections(const struct watch *watch, int count)
{
    for (int i = 0; i < count; i++) {
        struct pair pair = connect_pair(watch, AF_INET);

        exchange(pair, 10, 1);
        setsockopt(pair.client, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
                   sizeof(struct linger));
        close(pair.client);
        close(pair.server);
    }
}

/* One packet, and a call of the server's for each of its bytes. */
static void trickle(struct pair pair, size_t size)
{
    put(pair.client, size);
    for (size_t i = 0; i < size; i++)
        take(pair.server, 1, 0);
}

/* --- Through eBPF --------------------------------------------------------------------------- */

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

/* The server receives 700 bytes and sends 3700, and none of them passes through this process. */
static void move_without_copying(const struct watch *watch)
{
    struct pair pair = connect_pair(watch, AF_INET);
    int file = memfd_create("test", 0);
    int pipe_ends[2];

    assert_int_equal(ftruncate(file, 3000), 0);
    assert_int_equal(pipe(pipe_ends), 0);
    assert_int_equal(sendfile(pair.server, file, NULL, 3000), 3000);
    put(pair.client, 700);
    assert_int_equal(splice(pair.server, NULL, pipe_ends[1], NULL, 700, 0), 700);
    assert_int_equal(splice(pipe_ends[0], NULL, pair.server, NULL, 700, 0), 700);
    take(pair.client, 3700, 0);
    close_pair(pair);
    close_pair((struct pair){pipe_ends[0], pipe_ends[1]});
    close(file);
}

TEST(sendfile_and_splice_count_as_far_as_the_probe_says)
{
    struct watch watch;
    struct obstacle obstacle;

    open_with_ebpf(&watch, summed);

    struct probe *probe = probe_open(&summed, &obstacle);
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
        uv_sleep(1);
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

    open_with_ebpf(&watch, summed_by_all);
    make_short_connections(&watch, CONNECTIONS);
    expect_and_close(&watch, 10 * CONNECTIONS, CONNECTIONS);
}

TEST(what_finds_no_room_in_the_ring_is_counted_as_lost)
{
    enum { CALLS = 40 * 4000 };
    struct watch watch;

    open_with_ebpf(&watch, streamed);

    struct pair pair = connect_pair(&watch, AF_INET);
    for (int i = 0; i < CALLS / 4000; i++)
        trickle(pair, 4000);
    catch_up(&watch);
    assert_in_range(watch.received, 1, CALLS - 1);
    assert_true(watch.received + watch.lost >= CALLS);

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

/* --- Through sock_diag ---------------------------------------------------------------------- */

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
    uv_sleep(100);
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
    for (int i = 0; i < 1000 && count_dropped_notices() == 0; i++) {
        make_short_connections(&watch, 100);
        uv_sleep(10);
    }

    uint32_t dropped = count_dropped_notices();
    catch_up(&watch);
    live_tcp_class.close(watch.stream);
    assert_in_range(dropped, 1, watch.lost);
    assert_true(watch.sent > 0);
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
        cmocka_unit_test(the_fallback_sees_short_connections),
        cmocka_unit_test(the_fallback_counts_an_open_connection_from_its_own_start_and_once),
        cmocka_unit_test(the_fallback_leaves_out_a_connection_that_had_ended_before_it_began),
        cmocka_unit_test(the_fallback_sees_sendfile_and_splice),
        cmocka_unit_test(the_fallback_counts_the_notices_that_found_no_room),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
