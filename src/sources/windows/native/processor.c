#include "base/number.h"
#include "sources/windows/native/nt.h"
#include "sources/windows/native/object.h"

enum { BUSY, USER, PRIVILEGED, INTERRUPTS, DPC, INTERRUPT, IDLE };

static const struct counter_def counters[] = {
    [BUSY] = {"% Processor Time", COUNTER_BUSY_INVERSE, "Time spent on anything but idling.",
              .total = TOTAL_MEAN, .alias.index = 6},
    [USER] = {"% User Time", COUNTER_BUSY, "Time spent in applications' own code.",
              .total = TOTAL_MEAN, .alias.index = 142},
    [PRIVILEGED] = {"% Privileged Time", COUNTER_BUSY,
                    "Time spent in the kernel, on interrupts and deferred calls too.",
                    .total = TOTAL_MEAN, .alias.index = 144},
    [INTERRUPTS] = {"Interrupts/sec", COUNTER_RATE_32, "Hardware interrupts served.",
                    .alias.index = 148},
    [DPC] = {"% DPC Time", COUNTER_BUSY, "Time spent on deferred procedure calls.",
             .total = TOTAL_MEAN, .alias.index = 696},
    [INTERRUPT] = {"% Interrupt Time", COUNTER_BUSY, "Time spent on hardware interrupts.",
                   .total = TOTAL_MEAN, .alias.index = 698},
    [IDLE] = {"% Idle Time", COUNTER_BUSY, "Time with nothing to run.", .total = TOTAL_MEAN,
              .alias.index = 1746},
};

static void add_processor(const struct native_read *read, const struct nt_processor *processor)
{
    struct frame *frame = read->frame;

    buffer_truncate(read->name, 0);
    number_add_u64(read->name, frame->row_count);

    size_t row = frame_add_row(frame, (struct instance_key){.name = buffer_text(read->name)});
    frame_set(frame, row, BUSY, processor->idle_time);
    frame_set(frame, row, USER, processor->user_time);
    if (processor->kernel_time >= processor->idle_time)
        frame_set(frame, row, PRIVILEGED, processor->kernel_time - processor->idle_time);
    frame_set(frame, row, INTERRUPTS, processor->interrupts);
    frame_set(frame, row, DPC, processor->dpc_time);
    frame_set(frame, row, INTERRUPT, processor->interrupt_time);
    frame_set(frame, row, IDLE, processor->idle_time);
    total_take(read->total, frame, row, false);
}

/* Windows' own object stops at one group of 64. This one numbers on through all of them. */
static bool read_processors(const struct native_read *read, struct error *err)
{
    struct nt_processor processors[NT_GROUP_SIZE];
    size_t count;

    total_begin(read->total);
    for (uint16_t group = 0; group < GetActiveProcessorGroupCount(); group++) {
        if (!nt_read_processors(group, processors, &count, err))
            return false;
        for (size_t i = 0; i < count; i++)
            add_processor(read, &processors[i]);
    }
    total_end(read->total, read->frame, TEXT_OF("_Total"));
    return true;
}

const struct native_object native_processor = {
    {"Processor", "Each logical processor.", true, counters, COUNT_OF(counters), {.index = 238}},
    read_processors,
};
