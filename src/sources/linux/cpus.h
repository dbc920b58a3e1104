/* What the kernel counts for each processor, made into totals that only grow. Start as `{0}`. */
#pragma once
#include "base/text.h"

enum { CPUS_MAX = 16384 }; /* a processor with a higher number is passed over */

/* The first columns of /proc/stat. Here idle time includes I/O wait, and as there, user and nice
 * time include that of guests. */
enum cpu_time {
    CPU_USER,
    CPU_NICE,
    CPU_SYSTEM,
    CPU_IDLE,
    CPU_IO_WAIT,
    CPU_IRQ,
    CPU_SOFTIRQ,
    CPU_STEAL,
    CPU_GUEST,
    CPU_GUEST_NICE,
    CPU_TIME_COUNT,
};

enum cpu_event { CPU_INTERRUPTS, CPU_CLOCK_INTERRUPTS, CPU_SOFTIRQS, CPU_EVENT_COUNT };

struct cpu_tally {
    uint64_t total;
    bool is_known; /* at the last read */

    /* Private. */
    uint64_t sum;
    uint64_t last_sum;
    bool is_summed;
};

struct cpu {
    bool is_online;
    uint64_t jiffies[CPU_TIME_COUNT];
    size_t time_count; /* old kernels have fewer columns; the others stay 0 */
    struct cpu_tally events[CPU_EVENT_COUNT];

    /* From cpus_read_layout. */
    uint32_t node;
    uint32_t index_in_node;
    uint64_t max_khz; /* 0 if its frequency cannot be read */

    /* Private. */
    uint64_t last_jiffies[CPU_TIME_COUNT];
};

struct cpus {
    struct cpu *by_number;
    size_t count;     /* offline ones included */
    bool has_further; /* at the last read, some were passed over */

    /* Private. */
    size_t capacity;
    uint64_t *columns;
    size_t column_capacity;
    bool has_layout;
};

void cpus_release(struct cpus *cpus);

/* Takes the text of /proc/stat, and returns how many processors are online. */
size_t cpus_take_times(struct cpus *cpus, struct text stat);
/* After that, these take the texts of /proc/interrupts and /proc/softirqs. */
void cpus_take_interrupts(struct cpus *cpus, struct text interrupts);
void cpus_take_softirqs(struct cpus *cpus, struct text softirqs);
/* Looks at sysfs, if a processor has come online since the last time. Without it (the folder may be
 * NULL) all are in node 0. */
void cpus_read_layout(struct cpus *cpus, const char *sys);

/* All the time that a processor has accounted for, each moment once. */
uint64_t cpu_all_jiffies(const uint64_t jiffies[CPU_TIME_COUNT]);
