/* What probe.bpf.c, in the kernel, and probe.c both know. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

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

/* What transfers must share to be merged. A column that is not read is 0. Those that are seldom
 * read come last, where they can be cut off and need no hashing. */
struct probe_key {
    __u32 address[4]; /* as in struct transfer */
    __u32 window;     /* the low bits of its number */
    __u16 lane;       /* keeps processors from fighting over one sum */
    __u16 is_send;
    __u16 remote_port;
    __u16 local_port;
    __s32 pid;
    char process[16];
};

struct probe_sum {
    __u64 time_ns; /* of the first transfer, in UTC */
    __u64 size;
    __u64 count;
};

/* What the ring carries. */
struct probe_record {
    struct probe_key key;
    struct probe_sum sum;
};
