/* What probe.bpf.c, in the kernel, and probe.c both know. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

enum { PROBE_SLOT_BITS = 10, PROBE_SLOTS = 1 << PROBE_SLOT_BITS };
enum { PROBE_KEY_WORDS = 6, PROBE_SHORT_KEY_WORDS = 3 };

/* Fixed before the programs are loaded, so the kernel drops the code that they turn off. */
struct probe_settings {
    __u64 window_ns;           /* transfers merge only within one; 0 for no such bound */
    __u64 wake_at_bytes;       /* how full the ring gets before its reader is woken */
    __u64 pid_namespace_inode; /* 0 in the machine's first namespace */
    __u64 pid_namespace_device;
    bool merges;
    bool reads_direction;
    bool reads_address;
    bool reads_remote_port;
    bool reads_local_port;
    bool reads_pid;
    bool reads_process;
};

/* What transfers must share to be merged. A column that is not read is 0. */
union probe_key {
    struct {
        __u32 address[4]; /* as in struct transfer */
        __u32 window;     /* the low bits of its number */
        __u16 program;    /* see struct probe_table */
        __u16 is_send;
        /* These are seldom read, and a short key ends before them. */
        __u16 remote_port;
        __u16 local_port;
        __s32 pid;
        char process[16];
    };
    __u64 words[PROBE_KEY_WORDS];
};

/* One transfer in the ring, or the sum of several in a table. */
struct probe_record {
    union probe_key key;
    __u64 time_ns; /* in UTC */
    __u64 size;
    __u64 count;
};

/* One processor's sums: a hash table, all zeros when it is empty. Unlike the kernel's own, it takes
 * no call and no lock: a sum is one program's, and the kernel never starts a program on a processor
 * where a run of it is under way. */
struct probe_table {
    __u64 time_ns; /* the clock as it was last read; 0 in a table that has not been used */
    __u64 tick;    /* the kernel's tick for which that reading is good enough */
    __u64 window;
    struct probe_slot {
        __u64 claims;
        struct probe_record sum;
    } slots[PROBE_SLOTS];
};
