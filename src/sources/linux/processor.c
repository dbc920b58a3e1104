/* Processor, and Processor Information, which has the same counters and more, by NUMA node. */
#include "base/array.h"
#include "model/total.h"
#include "sources/linux/cpus.h"
#include "sources/linux/proc_source.h"
#include "sources/linux/sources.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PROCESSOR_TIME,
    USER_TIME,
    PRIVILEGED_TIME,
    INTERRUPTS,
    DPC_TIME,
    INTERRUPT_TIME,
    DPCS,
    IDLE_TIME,
    IO_WAIT_TIME,
    STEAL_TIME,
    NICE_TIME,
    GUEST_TIME,
    /* Only in Processor Information. */
    CLOCK_INTERRUPTS,
    FREQUENCY,
    FREQUENCY_SHARE,
};

static const struct counter_def counters[] = {
    [PROCESSOR_TIME] = {"% Processor Time", COUNTER_BUSY_INVERSE,
                        "Time not idle: user, privileged and steal time together (/proc/stat).",
                        .total = TOTAL_MEAN},
    [USER_TIME] = {"% User Time", COUNTER_BUSY,
                   "Time in programs, nice ones and guests included (user and nice in /proc/stat).",
                   .total = TOTAL_MEAN},
    [PRIVILEGED_TIME] =
        {"% Privileged Time", COUNTER_BUSY,
         "Time in the kernel, interrupts included (system, irq and softirq in /proc/stat).",
         .total = TOTAL_MEAN},
    [INTERRUPTS] = {"Interrupts/sec", COUNTER_RATE,
                    "Interrupts from devices, timers and other processors (/proc/interrupts)."},
    [DPC_TIME] = {"% DPC Time", COUNTER_BUSY,
                  "Time in softirqs, Linux's deferred procedure calls (/proc/stat).",
                  .total = TOTAL_MEAN},
    [INTERRUPT_TIME] = {"% Interrupt Time", COUNTER_BUSY,
                        "Time in interrupt handlers (irq in /proc/stat).", .total = TOTAL_MEAN},
    [DPCS] = {"DPCs Queued/sec", COUNTER_RATE, "Softirqs run (/proc/softirqs)."},
    [IDLE_TIME] = {"% Idle Time", COUNTER_BUSY,
                   "Time with nothing to run (idle and iowait in /proc/stat).",
                   .total = TOTAL_MEAN},
    [IO_WAIT_TIME] =
        {"% IO Wait Time", COUNTER_BUSY,
         "The part of idle time in which a thread waited for a disk (/proc/stat). Linux only.",
         .total = TOTAL_MEAN},
    [STEAL_TIME] =
        {"% Steal Time", COUNTER_BUSY,
         "Time that the hypervisor gave to others while there was work (/proc/stat). Linux only.",
         .total = TOTAL_MEAN},
    [NICE_TIME] = {"% Nice Time", COUNTER_BUSY,
                   "The part of user time at a lowered priority (/proc/stat). Linux only.",
                   .total = TOTAL_MEAN},
    [GUEST_TIME] = {"% Guest Time", COUNTER_BUSY,
                    "The part of user time in virtual machines (guest and guest_nice in "
                    "/proc/stat). Linux only.",
                    .total = TOTAL_MEAN},
    [CLOCK_INTERRUPTS] =
        {"Clock Interrupts/sec", COUNTER_RATE,
         "Interrupts from the processor's own timer (LOC or arch_timer in /proc/interrupts)."},
    [FREQUENCY] = {"Processor Frequency", COUNTER_VALUE,
                   "The frequency now, where the kernel steers it (scaling_cur_freq in /sys).",
                   UNIT_MEGAHERTZ, TOTAL_MEAN},
    [FREQUENCY_SHARE] = {"% of Maximum Frequency", COUNTER_VALUE,
                         "The frequency now, against the highest (cpuinfo_max_freq in /sys).",
                         UNIT_PERCENT, TOTAL_MEAN},
};

static const struct schema processor_schema = {
    "Processor", "Each logical processor that is online, by the kernel's number.", true, counters,
    CLOCK_INTERRUPTS};

static const struct schema information_schema = {
    "Processor Information", "Each logical processor that is online, as NUMA node and index in it.",
    true, counters, COUNT_OF(counters)};

enum { STAT_FILE, INTERRUPTS_FILE, SOFTIRQS_FILE };

static const struct proc_file files[PROC_SOURCE_MAX_FILES] = {
    [STAT_FILE] = {"stat", PROC_WHOLE},
    [INTERRUPTS_FILE] = {"interrupts", PROC_ANY, .is_optional = true},
    [SOFTIRQS_FILE] = {"softirqs", PROC_WHOLE, .is_optional = true},
};

struct node {
    struct total *total;
};

struct processor_source {
    struct proc_source base;
    struct cpus cpus;
    struct total *processor_total;
    struct total *information_total;
    struct node *nodes; /* by number; a node that has never had a processor has no total */
    size_t node_capacity;
};

/* A processor's own jiffies are the clock of its times, so that they add up to exactly 100. */
static void fill_times(const struct cpu *cpu, struct frame *frame, size_t row)
{
    const uint64_t *jiffies = cpu->jiffies;
    uint64_t ticks_per_jiffy = proc_ticks_from_jiffies(1);
    uint64_t clock = cpu_all_jiffies(jiffies) * ticks_per_jiffy;
    const struct {
        size_t counter;
        enum cpu_time needs;
        uint64_t jiffies;
    } times[] = {
        {PROCESSOR_TIME, CPU_IDLE, jiffies[CPU_IDLE]},
        {USER_TIME, CPU_NICE, jiffies[CPU_USER] + jiffies[CPU_NICE]},
        {PRIVILEGED_TIME, CPU_SYSTEM,
         jiffies[CPU_SYSTEM] + jiffies[CPU_IRQ] + jiffies[CPU_SOFTIRQ]},
        {DPC_TIME, CPU_SOFTIRQ, jiffies[CPU_SOFTIRQ]},
        {INTERRUPT_TIME, CPU_IRQ, jiffies[CPU_IRQ]},
        {IDLE_TIME, CPU_IDLE, jiffies[CPU_IDLE]},
        {IO_WAIT_TIME, CPU_IO_WAIT, jiffies[CPU_IO_WAIT]},
        {STEAL_TIME, CPU_STEAL, jiffies[CPU_STEAL]},
        {NICE_TIME, CPU_NICE, jiffies[CPU_NICE]},
        {GUEST_TIME, CPU_GUEST, jiffies[CPU_GUEST] + jiffies[CPU_GUEST_NICE]},
    };

    for (size_t i = 0; i < COUNT_OF(times); i++) {
        if (times[i].needs < cpu->time_count)
            frame_set_pair(frame, row, times[i].counter, times[i].jiffies * ticks_per_jiffy, clock);
    }
}

static void fill_events(const struct processor_source *self, const struct cpu *cpu,
                        struct frame *frame, size_t row)
{
    static const struct {
        size_t counter;
        size_t file;
    } events[CPU_EVENT_COUNT] = {
        [CPU_INTERRUPTS] = {INTERRUPTS, INTERRUPTS_FILE},
        [CPU_CLOCK_INTERRUPTS] = {CLOCK_INTERRUPTS, INTERRUPTS_FILE},
        [CPU_SOFTIRQS] = {DPCS, SOFTIRQS_FILE},
    };

    for (size_t i = 0; i < COUNT_OF(events); i++) {
        if (cpu->events[i].is_known && events[i].counter < frame->schema->counter_count)
            frame_set_pair(frame, row, events[i].counter, cpu->events[i].total,
                           self->base.files[events[i].file].clock);
    }
}

static void fill_frequency(const struct processor_source *self, size_t number, struct frame *frame,
                           size_t row)
{
    uint64_t max_khz = self->cpus.by_number[number].max_khz;
    uint64_t khz;

    if (max_khz == 0 ||
        !proc_peek_u64(&khz, self->base.root.sys,
                       "devices/system/cpu/cpu%zu/cpufreq/scaling_cur_freq", number))
        return;
    frame_set(frame, row, FREQUENCY, (khz + 500) / 1000);
    frame_set(frame, row, FREQUENCY_SHARE, (100 * khz + max_khz / 2) / max_khz);
}

static size_t add_processor(const struct processor_source *self, size_t number, const char *name,
                            struct frame *frame)
{
    const struct cpu *cpu = &self->cpus.by_number[number];
    size_t row =
        frame_add_row(frame, (struct instance_key){text_from(name), .identity = number + 1});

    fill_times(cpu, frame, row);
    fill_events(self, cpu, frame, row);
    return row;
}

static void fill_processor(struct processor_source *self, struct frame *frame)
{
    char name[24];

    total_begin(self->processor_total);
    for (size_t i = 0; i < self->cpus.count; i++) {
        if (!self->cpus.by_number[i].is_online)
            continue;
        snprintf(name, sizeof name, "%zu", i);
        total_take(self->processor_total, frame, add_processor(self, i, name, frame), false);
    }
    total_end(self->processor_total, frame, TEXT_OF("_Total"));
}

static void fill_node(struct processor_source *self, uint32_t node, bool wants_frequency,
                      struct frame *frame)
{
    struct total *total = self->nodes[node].total;
    size_t first_row = frame->row_count;
    char name[24];

    total_begin(total);
    for (size_t i = 0; i < self->cpus.count; i++) {
        const struct cpu *cpu = &self->cpus.by_number[i];

        if (!cpu->is_online || cpu->node != node)
            continue;
        snprintf(name, sizeof name, "%" PRIu32 ",%" PRIu32, node, cpu->index_in_node);
        size_t row = add_processor(self, i, name, frame);
        if (wants_frequency)
            fill_frequency(self, i, frame, row);
        total_take(total, frame, row, false);
        total_take(self->information_total, frame, row, false);
    }
    snprintf(name, sizeof name, "%" PRIu32 ",_Total", node);
    if (frame->row_count > first_row)
        total_end(total, frame, text_from(name));
}

static bool make_node_totals(struct processor_source *self)
{
    for (size_t i = 0; i < self->cpus.count; i++) {
        size_t node = self->cpus.by_number[i].node;

        if (!ARRAY_RESERVE(self->nodes, self->node_capacity, node + 1))
            return false;
        if (!self->nodes[node].total)
            self->nodes[node].total = total_new(&information_schema);
        if (!self->nodes[node].total)
            return false;
    }
    return true;
}

static bool wants(struct reading *reading, const struct frame *frame, size_t counter)
{
    return frame && reading_wants(reading, frame, counter);
}

static bool fill_information(struct processor_source *self, struct reading *reading,
                             struct frame *frame, struct error *err)
{
    bool wants_frequency =
        wants(reading, frame, FREQUENCY) || wants(reading, frame, FREQUENCY_SHARE);

    cpus_read_layout(&self->cpus, self->base.root.sys);
    if (!make_node_totals(self))
        return error_no_memory(err);
    total_begin(self->information_total);
    for (uint32_t node = 0; node < self->node_capacity; node++) {
        if (self->nodes[node].total)
            fill_node(self, node, wants_frequency, frame);
    }
    total_end(self->information_total, frame, TEXT_OF("_Total"));
    return true;
}

static bool processor_read(void *source, struct reading *reading, struct error *err)
{
    struct processor_source *self = source;
    struct proc_source *base = &self->base;
    struct frame *processor = reading_frame(reading, &processor_schema);
    struct frame *information = reading_frame(reading, &information_schema);
    struct text stat;

    if (!processor && !information)
        return true;
    if (!proc_source_read(base, STAT_FILE, &stat, err))
        return false;
    if (cpus_take_times(&self->cpus, stat) == 0)
        return error_set(err, "%s/stat: expected a line for each processor", base->root.proc);
    if (self->cpus.has_further) {
        error_format(err, "more than the limit of %d", CPUS_MAX);
        reading_problem(reading, err, "instances of %s", processor_schema.name);
    }
    if (wants(reading, processor, INTERRUPTS) || wants(reading, information, INTERRUPTS) ||
        wants(reading, information, CLOCK_INTERRUPTS))
        cpus_take_interrupts(&self->cpus, proc_source_read_part(base, INTERRUPTS_FILE, reading));
    if (wants(reading, processor, DPCS) || wants(reading, information, DPCS))
        cpus_take_softirqs(&self->cpus, proc_source_read_part(base, SOFTIRQS_FILE, reading));

    if (processor)
        fill_processor(self, processor);
    return !information || fill_information(self, reading, information, err);
}

static void processor_close(void *source)
{
    struct processor_source *self = source;

    for (size_t i = 0; i < self->node_capacity; i++)
        total_free(self->nodes[i].total);
    free(self->nodes);
    total_free(self->information_total);
    total_free(self->processor_total);
    cpus_release(&self->cpus);
    proc_source_close(self);
}

static void *processor_open(const struct source_options *options, struct error *err)
{
    struct processor_source *self = proc_source_open(sizeof *self, files, options, err);

    if (!self)
        return NULL;
    self->processor_total = total_new(&processor_schema);
    self->information_total = total_new(&information_schema);
    if (self->processor_total && self->information_total)
        return self;
    processor_close(self);
    error_no_memory(err);
    return NULL;
}

static const struct schema *const schemas[] = {&processor_schema, &information_schema, NULL};

const struct source_class processor_source = {"processor", schemas, processor_open, processor_read,
                                              processor_close};
