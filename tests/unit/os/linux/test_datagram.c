#include "os/datagram.h"
#include "support/unit.h"

#include <errno.h>
#include <netinet/udp.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_SIZE = 2000 };

/* Runs that are too short, just long enough, and more than one message holds. */
static const struct {
    unsigned count, size;
} runs[] = {{1, 90}, {3, 500}, {4, 501}, {9, 1400}, {5, 20}, {34, MAX_SIZE}, {70, 100}, {1, 7}};

/* A stand-in for a route that no test can make, such as one with IPsec: while this is not 0, it is
 * the error for a message that is to be cut apart. */
static int refusal;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
int sendmmsg(int descriptor, struct mmsghdr *messages, unsigned count, int flags)
{
    unsigned taken = 0;

    while (taken < count && !(refusal && messages[taken].msg_hdr.msg_control))
        taken++;
    errno = refusal;
    return taken > 0 ? (int)syscall(SYS_sendmmsg, descriptor, messages, taken, flags) : -1;
}

struct pair {
    uv_loop_t loop;
    uv_udp_t sender;
    int sending, receiving;
    struct datagram_offload offload;
};

static void set_option(int descriptor, int level, int name, int value)
{
    assert_int_equal(setsockopt(descriptor, level, name, &value, sizeof value), 0);
}

static void pair_open(struct pair *pair, int family)
{
    struct sockaddr_in v4 = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_in6 v6 = {AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    struct sockaddr *address = family == AF_INET ? (void *)&v4 : (void *)&v6;
    socklen_t size = family == AF_INET ? sizeof v4 : sizeof v6;

    pair->receiving = socket(family, SOCK_DGRAM, 0);
    set_option(pair->receiving, SOL_SOCKET, SO_RCVBUF, 1 << 20);
    assert_int_equal(bind(pair->receiving, address, size), 0);
    assert_int_equal(getsockname(pair->receiving, address, &size), 0);
    assert_int_equal(uv_loop_init(&pair->loop), 0);
    assert_int_equal(uv_udp_init(&pair->loop, &pair->sender), 0);
    assert_int_equal(uv_udp_connect(&pair->sender, address), 0);
    assert_int_equal(uv_fileno((uv_handle_t *)&pair->sender, &pair->sending), 0);
    pair->offload = datagram_offload_of(&pair->sender);
}

static void pair_close(struct pair *pair)
{
    close(pair->receiving);
    uv_close((uv_handle_t *)&pair->sender, NULL);
    uv_run(&pair->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&pair->loop), 0);
}

/* Each datagram starts at another place in the bytes, so no two are alike. */
static void assert_runs_arrive(struct pair *pair)
{
    static char bytes[2 * MAX_SIZE], received[1 << 16];
    uv_buf_t datagrams[200];
    unsigned count = 0;

    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)(i % 251);
    for (size_t r = 0; r < COUNT_OF(runs); r++) {
        for (unsigned i = 0; i < runs[r].count; i++, count++)
            datagrams[count] = uv_buf_init(bytes + count, runs[r].size);
    }
    for (unsigned at = 0; at < count;) {
        int sent = datagram_send(&pair->sender, &pair->offload, datagrams + at, count - at);

        assert_in_range(sent, 1, DATAGRAM_MAX_COUNT);
        for (; sent > 0; sent--, at++) {
            assert_int_equal(recv(pair->receiving, received, sizeof received, 0),
                             datagrams[at].len);
            assert_memory_equal(received, datagrams[at].base, datagrams[at].len);
        }
    }
    assert_int_equal(recv(pair->receiving, received, sizeof received, MSG_DONTWAIT), -1);
}

TEST(the_same_datagrams_arrive_with_offload_and_without)
{
    static const int families[] = {AF_INET, AF_INET6};

    for (size_t i = 0; i < COUNT_OF(families); i++) {
        struct pair pair;

        pair_open(&pair, families[i]);
        assert_runs_arrive(&pair);
        assert_true(pair.offload.max_size >= MAX_SIZE);
        pair.offload.max_size = 0;
        assert_runs_arrive(&pair);
        pair_close(&pair);
    }
}

/* A receiver that asks for it is given a run uncut. */
TEST(a_run_goes_as_one_message)
{
    char bytes[] = "abc", received[64];
    const uv_buf_t one = uv_buf_init(bytes, 3);
    struct pair pair;

    pair_open(&pair, AF_INET);
    set_option(pair.receiving, SOL_UDP, UDP_GRO, 1);
    assert_int_equal(
        datagram_send(&pair.sender, &pair.offload, (uv_buf_t[]){one, one, one, one}, 4), 4);
    assert_int_equal(recv(pair.receiving, received, sizeof received, 0), 12);
    pair_close(&pair);
}

TEST(what_is_larger_than_the_mtu_goes_plainly_and_the_rest_as_before)
{
    struct pair pair;

    pair_open(&pair, AF_INET6);
    set_option(pair.sending, IPPROTO_IPV6, IPV6_MTU, 1280);
    assert_runs_arrive(&pair);
    assert_int_equal(pair.offload.max_size, 1399);
    pair_close(&pair);
}

TEST(nothing_is_lost_where_the_kernel_refuses_all_offload)
{
    struct pair pair;

    pair_open(&pair, AF_INET);
    set_option(pair.sending, SOL_SOCKET, SO_NO_CHECK, 1);
    assert_runs_arrive(&pair);
    assert_int_equal(pair.offload.max_size, 19);
    pair_close(&pair);
}

TEST(nothing_is_lost_where_the_route_refuses_it)
{
    struct pair pair;

    pair_open(&pair, AF_INET);
    refusal = EIO;
    assert_runs_arrive(&pair);
    refusal = 0;
    assert_int_equal(pair.offload.max_size, 19);
    pair_close(&pair);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_datagrams_arrive_with_offload_and_without),
        cmocka_unit_test(a_run_goes_as_one_message),
        cmocka_unit_test(what_is_larger_than_the_mtu_goes_plainly_and_the_rest_as_before),
        cmocka_unit_test(nothing_is_lost_where_the_kernel_refuses_all_offload),
        cmocka_unit_test(nothing_is_lost_where_the_route_refuses_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
