#include "sources/dotnet/collector.h"

#include "base/calendar.h"

enum { SUSPEND_FOR_GC = 1, SUSPEND_TO_PREPARE_GC = 6, HEAPS = 5 };

/* The runtime's events have a fixed layout: see formats/nettrace_runtime.c. */
static uint64_t number_of(const struct nettrace_fields *fields, const char *name)
{
    return (uint64_t)nettrace_fields_find(fields, name).integer;
}

static void count_older(uint64_t counts[DOTNET_GENERATIONS], uint64_t depth)
{
    counts[1] += depth >= 1;
    counts[2] += depth >= 2;
}

/* A collection's number is the count of generation 0, whatever events were lost. */
static void start_collection(struct dotnet_collector *self, uint32_t number, uint64_t depth)
{
    if (!self->has_number)
        self->number = self->counts_from_start ? 0 : number - 1;

    uint32_t step = number - self->number;
    if (step == 0 || step > INT32_MAX)
        return;
    for (uint32_t back = 1; back < step && back < DOTNET_RECENT_COLLECTIONS; back++)
        self->depths[(number - back) % DOTNET_RECENT_COLLECTIONS] = 0;
    self->depths[number % DOTNET_RECENT_COLLECTIONS] = (uint8_t)depth;
    self->number = number;
    self->has_number = true;
    self->counts[0] += step;
    count_older(self->counts, depth);
}

void dotnet_collector_take_census(struct dotnet_collector *self,
                                  const uint64_t counts[DOTNET_GENERATIONS])
{
    uint64_t totals[DOTNET_GENERATIONS] = {counts[0] + counts[1] + counts[2], counts[1] + counts[2],
                                           counts[2]};
    uint32_t since = self->number - (uint32_t)totals[0];

    if (!self->has_number || since > INT32_MAX)
        since = 0;
    if (!self->counts_from_start || self->has_census || since > DOTNET_RECENT_COLLECTIONS)
        return;
    for (uint32_t back = 0; back < since; back++)
        count_older(totals, self->depths[(self->number - back) % DOTNET_RECENT_COLLECTIONS]);
    totals[0] += since;
    memcpy(self->counts, totals, sizeof totals);
    self->number = (uint32_t)totals[0];
    self->has_number = self->has_census = true;
}

static struct cell cell_of(struct value value)
{
    return (struct cell){(uint64_t)value.integer, .is_present = value.type == VALUE_LONG};
}

static void take_heaps(struct dotnet_collector *self, const struct nettrace_fields *fields)
{
    static const char *const names[HEAPS][2] = {
        {"GenerationSize0", "TotalPromotedSize0"}, {"GenerationSize1", "TotalPromotedSize1"},
        {"GenerationSize2", "TotalPromotedSize2"}, {"GenerationSize3", "TotalPromotedSize3"},
        {"GenerationSize4", "TotalPromotedSize4"},
    };

    for (size_t i = 0; i < HEAPS; i++) {
        self->cells[DOTNET_GEN_0_SIZE + i] = cell_of(nettrace_fields_find(fields, names[i][0]));
        self->cells[DOTNET_GEN_0_PROMOTED + i] = cell_of(nettrace_fields_find(fields, names[i][1]));
    }
}

/* A thread can ask for a pause while another's lasts. Its own then counts from that one's end. */
static void end_pause(struct dotnet_collector *self, const struct nettrace_event *event)
{
    bool has_ended = false;

    for (size_t i = 0; i < DOTNET_MAX_PAUSING; i++) {
        if (self->pausing[i].since_ns != 0 && self->pausing[i].thread == event->thread) {
            has_ended = event->time_ns >= self->pausing[i].since_ns;
            self->pause_ns +=
                has_ended ? (uint64_t)(event->time_ns - self->pausing[i].since_ns) : 0;
            self->pauses += has_ended;
            self->pausing[i].since_ns = 0;
        }
    }
    for (size_t i = 0; has_ended && i < DOTNET_MAX_PAUSING; i++) {
        if (self->pausing[i].since_ns != 0)
            self->pausing[i].since_ns = event->time_ns;
    }
}

/* Threads are also suspended for profilers and debuggers. */
static void begin_pause(struct dotnet_collector *self, const struct nettrace_event *event,
                        uint64_t reason)
{
    size_t place = 0;

    for (size_t i = 0; i < DOTNET_MAX_PAUSING; i++) {
        if (self->pausing[i].thread == event->thread)
            self->pausing[i].since_ns = 0;
        if (self->pausing[i].since_ns < self->pausing[place].since_ns)
            place = i;
    }
    if (reason == SUSPEND_FOR_GC || reason == SUSPEND_TO_PREPARE_GC) {
        self->pausing[place].thread = event->thread;
        self->pausing[place].since_ns = event->time_ns;
    }
}

void dotnet_collector_take(struct dotnet_collector *self, const struct nettrace_event *event,
                           const struct nettrace_fields *fields)
{
    if (event->kind->id == DOTNET_GC_START && fields->count >= 2)
        start_collection(self, (uint32_t)number_of(fields, "Count"), number_of(fields, "Depth"));
    else if (event->kind->id == DOTNET_HEAP_STATS)
        take_heaps(self, fields);
    else if (event->kind->id == DOTNET_SUSPEND_BEGIN)
        begin_pause(self, event, number_of(fields, "Reason"));
    else if (event->kind->id == DOTNET_RESTART_END)
        end_pause(self, event);
}

void dotnet_collector_interrupt(struct dotnet_collector *self)
{
    memset(self->pausing, 0, sizeof self->pausing);
}

void dotnet_collector_fill(const struct dotnet_collector *self, struct frame *frame, size_t row)
{
    bool shows_counts = self->has_census || !self->awaits_census;

    for (size_t i = DOTNET_GEN_0_SIZE; i <= DOTNET_PINNED_SURVIVED; i++)
        frame_set_cell(frame, row, i, self->cells[i]);
    for (size_t i = 0; shows_counts && i < DOTNET_GENERATIONS; i++) {
        /* A 0 that leapt to the true count with the first collection would be a false spike. */
        if (i > 0 || self->has_number || !self->counts_from_start)
            frame_set(frame, row, DOTNET_GEN_0_COLLECTIONS + i, self->counts[i]);
    }
    frame_set_real(frame, row, DOTNET_PAUSE_TIME, (double)self->pause_ns / NS_PER_MS);
    frame_set_real(frame, row, DOTNET_PAUSE_COUNT, (double)self->pauses);
}
