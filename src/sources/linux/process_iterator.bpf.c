/* Runs in the kernel for each thread, while the iterator is read. It hooks into nothing.
 *
 * It gives no figures, only a digest of what they are made from. How a kernel makes them differs
 * from version to version, and stays the kernel's business. */
#include "sources/linux/process_iterator_layout.h"

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

/* The kernel lets only programs that are compatible with the GPL read its structures. */
const char license_name[] SEC("license") = "Dual MIT/GPL";

enum { PAGE_KINDS = 4 }; /* of files, anonymous, swapped out, shared */

#define GOLDEN_RATIO 0x9E3779B97F4A7C15

/* The kernel's fields that are used. libbpf finds where they lie in the kernel that runs. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct percpu_counter {
    __u64 count;
    __s32 *counters; /* what each processor has yet to hand in */
};

struct mm_struct {
    unsigned long hiwater_rss, hiwater_vm, total_vm, data_vm;
    struct percpu_counter rss_stat[PAGE_KINDS];
};

typedef struct {
    __s64 counter;
} atomic64_t;

struct mm_rss_stat {
    atomic64_t count[PAGE_KINDS];
};

struct mm_struct___before_6_2 {
    struct mm_rss_stat rss_stat;
};

struct upid {
    int nr;
};

struct pid {
    unsigned level;
    struct upid numbers[];
};

struct sched_entity {
    __u64 sum_exec_runtime;
};

struct task_struct {
    struct sched_entity se;
    int static_prio, exit_state, pid, tgid;
    struct mm_struct *mm;
    struct task_struct *real_parent, *group_leader;
    struct pid *thread_pid;
};

struct bpf_array {
    void *pptrs[1];
};

struct bpf_iter_meta {
    struct seq_file *seq;
};

struct bpf_iter__task {
    struct bpf_iter_meta *meta;
    struct task_struct *task;
};
#pragma clang attribute pop
/* NOLINTEND(bugprone-reserved-identifier) */

const volatile __u32 processors SEC(".rodata");

bool has_looked_around;
bool has_pending_pages;
__u64 reader_level; /* how deep its PID namespace lies */
__u64 distances[PROCESS_ITERATOR_MAX_PROCESSORS];

/* Nothing is kept here. All of a processor's own data lies at one distance from the address that
 * stands for it, and this shows that distance. */
struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, 1);
    __uint(key_size, sizeof(__u32));
    __uint(value_size, sizeof(__u32));
} landmark SEC(".maps");

static __always_inline __u64 mix(__u64 mark, __u64 value)
{
    mark = (mark ^ value) * GOLDEN_RATIO;
    return mark ^ mark >> 32;
}

/* As a number, with which the verifier allows arithmetic. */
static __always_inline __u64 address_of(const void *pointer)
{
    __u64 address = 0;

    bpf_probe_read_kernel(&address, sizeof address, &pointer);
    return address;
}

/* Finds out what never changes. */
static __always_inline void look_around(void)
{
    const struct task_struct *reader = (const void *)bpf_get_current_task();
    const struct mm_struct *mm = BPF_CORE_READ(reader, mm);

    reader_level = BPF_CORE_READ(reader, thread_pid, level);
    has_looked_around = true;
    if (!bpf_core_field_exists(mm->rss_stat[0].counters))
        return;

    __u64 first = (__u64)BPF_CORE_READ(mm, rss_stat[0].counters);
    __u64 last = (__u64)BPF_CORE_READ(mm, rss_stat[3].counters);
    __u64 origin = (__u64)BPF_CORE_READ((const struct bpf_array *)address_of(&landmark), pptrs[0]);

    /* Before Linux 6.6 they lie apart, and no file of /proc includes them. */
    has_pending_pages = last - first == (PAGE_KINDS - 1) * sizeof(__s32);
    for (__u32 i = 0; i < processors; i++)
        distances[i] = address_of(bpf_map_lookup_percpu_elem(&landmark, &(__u32){0}, i)) - origin;
}

/* A few pages that are taken from a sleeping process show only here. */
static __always_inline __u64 mix_pending_pages(__u64 mark, const struct mm_struct *mm)
{
    const char *counters = (const char *)BPF_CORE_READ(mm, rss_stat[0].counters);

    for (__u32 i = 0; i < processors; i++) {
        __u64 pending[PAGE_KINDS * sizeof(__s32) / sizeof(__u64)];

        bpf_probe_read_kernel(pending, sizeof pending, counters + distances[i]);
        mark = mix(mix(mark, pending[0]), pending[1]);
    }
    return mark;
}

static __always_inline __u64 mix_memory(__u64 mark, const struct mm_struct *mm)
{
    const struct mm_struct___before_6_2 *old = (const void *)mm;

    mark = mix(mix(mix(mix(mark, mm->hiwater_rss), mm->hiwater_vm), mm->total_vm), mm->data_vm);
    if (bpf_core_field_exists(mm->rss_stat[0].counters)) {
        /* Only an index that is spelt out is fitted to the kernel's sizes. */
        mark = mix(mix(mark, mm->rss_stat[0].count), mm->rss_stat[1].count);
        mark = mix(mix(mark, mm->rss_stat[2].count), mm->rss_stat[3].count);
        return has_pending_pages ? mix_pending_pages(mark, mm) : mark;
    }

    __u64 counts[PAGE_KINDS];
    bpf_core_read(counts, sizeof counts, &old->rss_stat.count);
    for (int i = 0; i < PAGE_KINDS; i++)
        mark = mix(mark, counts[i]);
    return mark;
}

/* The kernel walks only the threads that the reader's namespace has a number for. */
static __always_inline int pid_of(const struct task_struct *task)
{
    if (reader_level == 0)
        return task->tgid;

    const struct pid *pid = BPF_CORE_READ(task, group_leader, thread_pid);
    const char *number =
        (const char *)pid->numbers + reader_level * bpf_core_type_size(struct upid);
    return BPF_CORE_READ((const struct upid *)number, nr);
}

SEC("iter/task")
int tacho_processes(const struct bpf_iter__task *context)
{
    const struct task_struct *task = context->task;

    if (!task)
        return 0;
    if (!has_looked_around)
        look_around();

    __u64 mark = mix(1, task->se.sum_exec_runtime);
    /* What others can change, which /proc takes from the first thread. */
    if (task->pid == task->tgid) {
        const struct mm_struct *mm = task->mm;

        mark = mix(mix(mark, (__u64)task->static_prio), (__u64)task->exit_state);
        mark = mix(mark, (__u64)task->real_parent->tgid);
        if (mm)
            mark = mix_memory(mark, mm);
    }

    struct thread_mark record = {mark, (__u64)pid_of(task)};
    bpf_seq_write(context->meta->seq, &record, sizeof record);
    return 0;
}
