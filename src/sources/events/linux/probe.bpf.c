/* Runs in the kernel, each time that a call has sent or received on a socket. probe_loader.c picks
 * the programs that suit the kernel. */
#include "sources/events/linux/probe_layout.h"

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

/* The kernel lets only programs that are compatible with the GPL read its structures. */
const char license_name[] SEC("license") = "Dual MIT/GPL";

enum { AF_INET = 2, AF_INET6 = 10, SOCK_STREAM = 1, IPPROTO_TCP = 6, IPPROTO_MPTCP = 262 };
enum { MSG_PEEK = 0x2, MSG_ERRQUEUE = 0x2000 };
enum {
    SLOTS_TRIED = 4,
    WAKING_RECORDS = 16,
    LONGEST_TICK_NS = 50000000, /* the kernel lets its count of ticks stall for five of 10 ms */
};

#define GOLDEN_RATIO 0x9E3779B97F4A7C15

/* The kernel's fields that are used. libbpf finds where they lie in the kernel that runs. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct in6_addr {
    union {
        __u32 u6_addr32[4];
    } in6_u;
};

struct sock_common {
    __u32 skc_daddr;
    __u16 skc_dport;
    __u16 skc_family;
    struct in6_addr skc_v6_daddr;
};

struct sock {
    struct sock_common __sk_common;
    __u16 sk_type;
    __u16 sk_protocol;
};

struct inet_sock {
    __u16 inet_sport;
};

struct socket {
    struct sock *sk;
};

struct task_struct {
    struct task_struct *group_leader;
    char comm[16];
};
#pragma clang attribute pop
/* NOLINTEND(bugprone-reserved-identifier) */

/* Each of these is alone in its section, which is how the loader finds it. */
const volatile struct probe_settings settings SEC(".rodata");
volatile __u64 boot_utc_ns SEC(".data"); /* UTC when the monotonic clock read 0 */
__u64 lost SEC(".bss");

/* Holds the array of tables, one for each processor, that sums go to at present. */
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
    __uint(max_entries, 1);
    __uint(key_size, sizeof(__u32));
    __uint(value_size, sizeof(__u32));
} current_tables SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps");

static __always_inline bool is_tcp(const struct sock *sk)
{
    return (sk->sk_protocol == IPPROTO_TCP || sk->sk_protocol == IPPROTO_MPTCP) &&
           sk->sk_type == SOCK_STREAM &&
           (sk->__sk_common.skc_family == AF_INET || sk->__sk_common.skc_family == AF_INET6);
}

static __always_inline void read_address(const struct sock *sk, __u32 *address)
{
    const struct sock_common *common = &sk->__sk_common;

    if (bpf_core_field_exists(common->skc_v6_daddr) && common->skc_family == AF_INET6) {
        address[0] = common->skc_v6_daddr.in6_u.u6_addr32[0];
        address[1] = common->skc_v6_daddr.in6_u.u6_addr32[1];
        address[2] = common->skc_v6_daddr.in6_u.u6_addr32[2];
        address[3] = common->skc_v6_daddr.in6_u.u6_addr32[3];
    } else {
        address[2] = bpf_htonl(0xFFFF);
        address[3] = common->skc_daddr;
    }
}

/* As tacho's own namespace numbers it. */
static __always_inline __s32 read_pid(void)
{
    struct bpf_pidns_info ids;

    if (settings.pid_namespace_inode == 0)
        return (__s32)(bpf_get_current_pid_tgid() >> 32);
    if (bpf_get_ns_current_pid_tgid(settings.pid_namespace_device, settings.pid_namespace_inode,
                                    &ids, sizeof ids) != 0)
        return -1;
    return (__s32)ids.tgid;
}

static __always_inline void describe(const struct sock *sk, bool is_send, union probe_key *key)
{
    if (settings.reads_direction)
        key->is_send = is_send;
    if (settings.reads_address)
        read_address(sk, key->address);
    if (settings.reads_remote_port)
        key->remote_port = bpf_ntohs(sk->__sk_common.skc_dport);
    /* Not skc_num, which is 0 once the connection is over, though data may be left to read. */
    if (settings.reads_local_port)
        key->local_port = bpf_ntohs(BPF_CORE_READ((const struct inet_sock *)sk, inet_sport));
    if (settings.reads_pid)
        key->pid = read_pid();
    /* The leader's name, since a thread may have its own. */
    if (settings.reads_process) {
        struct task_struct *task = (struct task_struct *)bpf_get_current_task();
        char name[sizeof key->process] __attribute__((aligned(8))) = {0};

        BPF_CORE_READ_STR_INTO(&name, task, group_leader, comm);
        __builtin_memcpy(key->process, name, sizeof name);
    }
}

static __always_inline __u64 utc_ns(void)
{
    return bpf_ktime_get_ns() + boot_utc_ns;
}

/* Reading the clock costs more than the rest of a merge, and only the window matters. So one
 * reading serves for a whole tick, unless the window might end within it. */
static __always_inline void date(struct probe_table *table, struct probe_record *record)
{
    __u64 tick = bpf_jiffies64();
    __u64 window_ns = settings.window_ns != 0 ? settings.window_ns : ~0ULL;

    if (table->tick == tick) {
        record->time_ns = table->time_ns;
        record->key.window = (__u32)table->window;
        return;
    }
    table->time_ns = record->time_ns = utc_ns();
    table->window = record->key.window = (__u32)(record->time_ns / window_ns);
    table->tick = record->time_ns % window_ns + LONGEST_TICK_NS < window_ns ? tick : 0;
}

static __always_inline bool uses_word(int word)
{
    return word < PROBE_SHORT_KEY_WORDS || settings.reads_remote_port ||
           settings.reads_local_port || settings.reads_pid || settings.reads_process;
}

/* The top bits of a sum of products, which a processor works out side by side. */
static __always_inline __u64 first_slot(const union probe_key *key)
{
    __u64 factor = GOLDEN_RATIO, sum = 0;

#pragma unroll
    for (int i = 0; i < PROBE_KEY_WORDS && uses_word(i); i++, factor *= GOLDEN_RATIO)
        sum += key->words[i] * factor;
    return sum >> (64 - PROBE_SLOT_BITS);
}

static __always_inline bool are_equal(const union probe_key *a, const union probe_key *b)
{
    __u64 difference = 0;

#pragma unroll
    for (int i = 0; i < PROBE_KEY_WORDS && uses_word(i); i++)
        difference |= a->words[i] ^ b->words[i];
    return difference == 0;
}

/* Another of the programs may interrupt this one, and want the same slot. One at most gets it. */
static __always_inline bool claim(struct probe_slot *slot)
{
    if (slot->claims != 0)
        return false;
    __sync_fetch_and_add(&slot->claims, 1);
    return *(volatile __u64 *)&slot->claims == 1;
}

/* False if there is no room. */
static __always_inline bool merge(struct probe_table *table, const struct probe_record *record)
{
    __u64 first = first_slot(&record->key);

#pragma unroll
    for (__u64 i = 0; i < SLOTS_TRIED; i++) {
        struct probe_slot *slot = &table->slots[(first + i) % PROBE_SLOTS];

        if (are_equal(&slot->sum.key, &record->key)) {
            slot->sum.size += record->size;
            slot->sum.count++;
            return true;
        }
        if (claim(slot)) {
            slot->sum = *record;
            return true;
        }
    }
    return false;
}

/* A wake-up costs more than all the rest, so only the few records at the mark ask for one. The
 * record is a copy: one whose address no helper is given can stay in registers. */
static __always_inline void stream(struct probe_record record)
{
    __u64 past_mark = bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA) - settings.wake_at_bytes;
    bool wakes = past_mark < WAKING_RECORDS * sizeof record;

    if (bpf_ringbuf_output(&ring, &record, sizeof record,
                           wakes ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP) != 0)
        __sync_fetch_and_add(&lost, 1);
}

static __always_inline struct probe_table *find_table(void)
{
    __u32 first = 0, processor = bpf_get_smp_processor_id();
    void *tables = bpf_map_lookup_elem(&current_tables, &first);

    return tables ? bpf_map_lookup_elem(tables, &processor) : 0;
}

/* `program` is a number above 0 that no other program gives. */
static __always_inline int count(__u16 program, const struct sock *sk, int result, bool is_send)
{
    if (result <= 0 || !sk || !is_tcp(sk))
        return 0;

    struct probe_record record = {.key.program = program, .size = (__u64)result, .count = 1};
    describe(sk, is_send, &record.key);

    /* The table before the clock: whatever goes to the next tables is then later than the swap. */
    struct probe_table *table = settings.merges ? find_table() : 0;
    if (table)
        date(table, &record);
    else
        record.time_ns = utc_ns();
    if (!table || !merge(table, &record))
        stream(record);
    return 0;
}

#define SENT(sk, result) count(__LINE__, sk, (int)(result), true)
/* What was peeked at will be read again, and the error queue gives back what was sent. */
#define RECEIVED(sk, result, flags) \
    ((flags) & (MSG_PEEK | MSG_ERRQUEUE) ? 0 : count(__LINE__, sk, (int)(result), false))

/* Each program is given its hook's arguments, and after a function's, what that returned. */
#define PROGRAM(hook, name)           \
    int name(const __u64 *arguments); \
    SEC(hook) int name(const __u64 *arguments)
#define SOCK_OF(socket_pointer) (((const struct socket *)(socket_pointer))->sk)

/* From Linux 6.3. Both are (sock, result, flags). */

PROGRAM("tp_btf/sock_send_length", tacho_send)
{
    return SENT((const struct sock *)arguments[0], arguments[1]);
}

PROGRAM("tp_btf/sock_recv_length", tacho_recv)
{
    return RECEIVED((const struct sock *)arguments[0], arguments[1], arguments[2]);
}

/* In their place before that: (socket, message, size), and to receive, flags too. */

PROGRAM("fexit/inet_sendmsg", tacho_send4)
{
    return SENT(SOCK_OF(arguments[0]), arguments[3]);
}

PROGRAM("fexit/inet6_sendmsg", tacho_send6)
{
    return SENT(SOCK_OF(arguments[0]), arguments[3]);
}

PROGRAM("fexit/inet_recvmsg", tacho_recv4)
{
    return RECEIVED(SOCK_OF(arguments[0]), arguments[4], arguments[3]);
}

PROGRAM("fexit/inet6_recvmsg", tacho_recv6)
{
    return RECEIVED(SOCK_OF(arguments[0]), arguments[4], arguments[3]);
}

/* What passes none of those: splice from a socket, and before Linux 6.5, sendfile and splice to
 * one. Both take a socket and four more. */

PROGRAM("fexit/tcp_splice_read", tacho_splice)
{
    return RECEIVED(SOCK_OF(arguments[0]), arguments[5], 0);
}

PROGRAM("fexit/inet_sendpage", tacho_sendpage)
{
    return SENT(SOCK_OF(arguments[0]), arguments[5]);
}
