#include "sources/linux/cpus.h"

#include "base/array.h"
#include "sources/linux/proc_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NODES = 1024, LIST_BYTES = 4096 };

void cpus_release(struct cpus *cpus)
{
    free(cpus->by_number);
    free(cpus->columns);
    *cpus = (struct cpus){0};
}

/* --- Times ---------------------------------------------------------------------------------- */

uint64_t cpu_all_jiffies(const uint64_t jiffies[CPU_TIME_COUNT])
{
    return jiffies[CPU_USER] + jiffies[CPU_NICE] + jiffies[CPU_SYSTEM] + jiffies[CPU_IDLE] +
           jiffies[CPU_IRQ] + jiffies[CPU_SOFTIRQ] + jiffies[CPU_STEAL];
}

/* The kernel moves time between idle and I/O wait after the fact, so a column that falls only
 * stands still. When their sum falls, the processor has started anew. */
static void advance_times(struct cpu *cpu, const uint64_t now[CPU_TIME_COUNT])
{
    uint64_t steps[CPU_TIME_COUNT];

    if (cpu_all_jiffies(now) < cpu_all_jiffies(cpu->last_jiffies)) {
        memset(cpu->jiffies, 0, sizeof cpu->jiffies);
        memset(cpu->last_jiffies, 0, sizeof cpu->last_jiffies);
    }
    for (size_t i = 0; i < CPU_TIME_COUNT; i++)
        steps[i] = now[i] > cpu->last_jiffies[i] ? now[i] - cpu->last_jiffies[i] : 0;
    if (steps[CPU_IO_WAIT] > steps[CPU_IDLE])
        steps[CPU_IO_WAIT] = steps[CPU_IDLE];
    for (size_t i = 0; i < CPU_TIME_COUNT; i++)
        cpu->jiffies[i] += steps[i];
    memcpy(cpu->last_jiffies, now, sizeof cpu->last_jiffies);
}

/* The line is what follows `cpu`. NULL for the line of all processors, and for nonsense. */
static struct cpu *take_line(struct cpus *cpus, struct text line)
{
    uint64_t now[CPU_TIME_COUNT] = {0};
    uint64_t number;

    if (text_strip_prefix(&line, " ") || !proc_take_numbers(&line, &number, 1))
        return NULL;
    if (number >= CPUS_MAX) {
        cpus->has_further = true;
        return NULL;
    }
    size_t time_count = proc_take_numbers(&line, now, CPU_TIME_COUNT);
    if (time_count <= CPU_IDLE ||
        !ARRAY_RESERVE(cpus->by_number, cpus->capacity, (size_t)number + 1))
        return NULL;
    if (cpus->count <= number)
        cpus->count = (size_t)number + 1;

    struct cpu *cpu = &cpus->by_number[number];
    if (cpu->time_count == 0)
        cpus->has_layout = false;
    cpu->time_count = time_count;
    now[CPU_IDLE] += now[CPU_IO_WAIT];
    advance_times(cpu, now);
    return cpu;
}

size_t cpus_take_times(struct cpus *cpus, struct text stat)
{
    size_t online_count = 0;
    struct text line;

    cpus->has_further = false;
    for (size_t i = 0; i < cpus->count; i++) {
        struct cpu *cpu = &cpus->by_number[i];

        if (!cpu->is_online)
            cpu->time_count = 0;
        cpu->is_online = false;
        for (size_t event = 0; event < CPU_EVENT_COUNT; event++)
            cpu->events[event].is_known = false;
    }
    while (text_next_part(&stat, '\n', &line)) {
        struct cpu *cpu = text_strip_prefix(&line, "cpu") ? take_line(cpus, line) : NULL;

        if (cpu && !cpu->is_online) {
            cpu->is_online = true;
            online_count++;
        }
    }
    return online_count;
}

/* --- Tables with a column for each processor ------------------------------------------------ */

/* Puts the processors' numbers into cpus->columns, with as much room again for a row's counts. */
static size_t take_heading(struct cpus *cpus, struct text heading)
{
    size_t count = 0;
    struct text word;

    while (count < CPUS_MAX && text_next_word(&heading, &word)) {
        if (!ARRAY_RESERVE(cpus->columns, cpus->column_capacity, 2 * (count + 1)) ||
            !text_strip_prefix(&word, "CPU") || !text_to_u64(word, &cpus->columns[count++]))
            return 0;
    }
    return count;
}

static void add_row(struct cpus *cpus, size_t width, enum cpu_event event)
{
    for (size_t i = 0; i < width; i++) {
        if (cpus->columns[i] < cpus->count) {
            struct cpu_tally *tally = &cpus->by_number[cpus->columns[i]].events[event];

            tally->sum += cpus->columns[width + i];
            tally->is_summed = true;
        }
    }
}

/* Each count has 32 bits, so their sum is good to 32 bits. It really falls only when a device and
 * its row go, and then the step cannot be known. */
static void settle(struct cpus *cpus, enum cpu_event event)
{
    for (size_t i = 0; i < cpus->count; i++) {
        struct cpu_tally *tally = &cpus->by_number[i].events[event];
        uint32_t step = (uint32_t)(tally->sum - tally->last_sum);

        if (!tally->is_summed)
            continue;
        tally->is_known = tally->sum >= tally->last_sum || step <= INT32_MAX;
        if (tally->is_known)
            tally->total += tally->sum >= tally->last_sum ? tally->sum - tally->last_sum : step;
        tally->last_sum = tally->sum;
        tally->sum = 0;
        tally->is_summed = false;
    }
}

/* x86 has a row for the local timer; ARM names the device. */
static bool is_clock_row(struct text label, struct text description)
{
    return text_is(text_trim(label), "LOC") || text_strip_suffix(&description, " arch_timer");
}

static void take_table(struct cpus *cpus, struct text table, enum cpu_event event)
{
    struct text line;
    struct text label;
    size_t width = text_next_part(&table, '\n', &line) ? take_heading(cpus, line) : 0;

    while (width > 0 && text_next_part(&table, '\n', &line)) {
        /* A short row, such as ERR, is of the whole machine. */
        if (!text_next_part(&line, ':', &label) ||
            proc_take_numbers(&line, cpus->columns + width, width) < width)
            continue;
        add_row(cpus, width, event);
        if (is_clock_row(label, line))
            add_row(cpus, width, CPU_CLOCK_INTERRUPTS);
    }
    settle(cpus, event);
    settle(cpus, CPU_CLOCK_INTERRUPTS);
}

void cpus_take_interrupts(struct cpus *cpus, struct text interrupts)
{
    take_table(cpus, interrupts, CPU_INTERRUPTS);
}

void cpus_take_softirqs(struct cpus *cpus, struct text softirqs)
{
    take_table(cpus, softirqs, CPU_SOFTIRQS);
}

/* --- Layout --------------------------------------------------------------------------------- */

/* Takes the next range from a list such as `0-3,8,10-11`. */
static bool next_range(struct text *list, uint64_t *first, uint64_t *last)
{
    struct text range;
    struct text start;

    return text_next_part(list, ',', &range) && text_next_part(&range, '-', &start) &&
           text_to_u64(start, first) && text_to_u64(range.size > 0 ? range : start, last);
}

static void read_node(struct cpus *cpus, const char *sys, uint32_t node)
{
    char storage[LIST_BYTES];
    struct text list = proc_peek(storage, sizeof storage, sys,
                                 "devices/system/node/node%" PRIu32 "/cpulist", node);

    for (uint64_t number, last; next_range(&list, &number, &last);) {
        for (; number <= last && number < cpus->count; number++)
            cpus->by_number[number].node = node;
    }
}

void cpus_read_layout(struct cpus *cpus, const char *sys)
{
    if (cpus->has_layout)
        return;
    cpus->has_layout = true;

    char storage[LIST_BYTES];
    struct text list = proc_peek(storage, sizeof storage, sys, "devices/system/node/online");
    for (uint64_t node, last; next_range(&list, &node, &last);) {
        for (; node <= last && node < MAX_NODES; node++)
            read_node(cpus, sys, (uint32_t)node);
    }

    /* One that went offline keeps its place, so that the others keep their names. */
    uint32_t node_sizes[MAX_NODES] = {0};
    for (size_t i = 0; i < cpus->count; i++) {
        struct cpu *cpu = &cpus->by_number[i];

        cpu->index_in_node = node_sizes[cpu->node]++;
        if (!proc_peek_u64(&cpu->max_khz, sys, "devices/system/cpu/cpu%zu/cpufreq/cpuinfo_max_freq",
                           i))
            cpu->max_khz = 0;
    }
}
