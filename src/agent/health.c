#include "agent/health.h"

#include "base/calendar.h"
#include "os/clock.h"

enum { ROUNDS, ROUND_TIME, LATE_ROUNDS, ERRORS, SERIES, LOST, PROCESSOR_TIME, WORKING_SET };
static const struct counter_def agent_counters[] = {
    [ROUNDS] = {"Rounds", COUNTER_VALUE, "Rounds finished since the start."},
    [ROUND_TIME] = {"Round Time", COUNTER_AVERAGE_TIME,
                    "Time from asking the sources until the outputs have the values."},
    [LATE_ROUNDS] = {"Late Rounds", COUNTER_VALUE,
                     "Rounds that were missed, or that gave up waiting for a source, since the "
                     "start."},
    [ERRORS] = {"Errors", COUNTER_VALUE, "The errors of all sources and outputs."},
    [SERIES] = {"Series", COUNTER_VALUE, "Series that are being followed."},
    [LOST] = {"Values Lost", COUNTER_VALUE,
              "Values that were read and not followed, for the limit on series, a lack of "
              "memory or an instance that came twice, since the start."},
    [PROCESSOR_TIME] = {"% Processor Time", COUNTER_BUSY,
                        "Processor time of tacho itself. 100 is one processor."},
    [WORKING_SET] = {"Working Set", COUNTER_VALUE, "Resident memory of tacho itself.", UNIT_BYTES},
};
static const struct schema agent_schema = {
    "Tacho",        "The agent's own health.", false,
    agent_counters, COUNT_OF(agent_counters),  .is_health = true};

enum { UP, READ_TIME, LATE_READS, SOURCE_ERRORS, EVENTS, EVENTS_LOST, EVENTS_LATE };
static const struct counter_def source_counters[] = {
    [UP] = {"Up", COUNTER_VALUE, "1, or 0 while the source fails or does not answer."},
    [READ_TIME] = {"Read Time", COUNTER_AVERAGE_TIME, "Time that one read takes."},
    [LATE_READS] =
        {"Late Reads", COUNTER_VALUE,
         "Times that a round went without the source because it was busy, since the start."},
    [SOURCE_ERRORS] = {"Errors", COUNTER_VALUE,
                       "Reads, and parts of reads, that failed since the start."},
    [EVENTS] = {"Events/sec", COUNTER_RATE, "Events that the source takes in."},
    [EVENTS_LOST] = {"Events Lost", COUNTER_VALUE,
                     "Events that were dropped before tacho could read them, or were damaged, "
                     "since the start."},
    [EVENTS_LATE] = {"Events Late", COUNTER_VALUE,
                     "Events that came after their window had closed, since the start."},
};
static const struct schema source_schema = {"Tacho Source",
                                            "The health of each source that is in use.",
                                            true,
                                            source_counters,
                                            COUNT_OF(source_counters),
                                            .is_health = true};

enum { SENT, SENT_RATE, QUEUED, DROPPED, BYTES, OUTPUT_ERRORS };
static const struct counter_def output_counters[] = {
    [SENT] = {"Values Sent", COUNTER_VALUE, "Values handed to the network since the start."},
    [SENT_RATE] = {"Values Sent/sec", COUNTER_RATE, "Values handed to the network."},
    [QUEUED] = {"Values Queued", COUNTER_VALUE, "Values that wait for the receiver."},
    [DROPPED] = {"Values Dropped", COUNTER_VALUE, "Values given up on since the start."},
    [BYTES] = {"Bytes Sent", COUNTER_VALUE, "Bytes handed to the network since the start.",
               UNIT_BYTES},
    [OUTPUT_ERRORS] = {"Errors", COUNTER_VALUE,
                       "Failures to resolve, connect or send, since the start."},
};
static const struct schema output_schema = {
    "Tacho Output",  "The health of each output.", true,
    output_counters, COUNT_OF(output_counters),    .is_health = true};

const struct schema *const health_schemas[] = {&agent_schema, &source_schema, &output_schema, NULL};

static struct frame *begin_frame(struct reading *reading, const struct schema *schema)
{
    struct frame *frame = reading_frame(reading, schema);

    if (frame)
        frame->clock = clock_monotonic_ns() / NS_PER_TICK;
    return frame;
}

static uint64_t ticks_of(uv_timeval_t time)
{
    return (uint64_t)time.tv_sec * SCHEMA_TICKS_PER_SECOND + (uint64_t)time.tv_usec * 10;
}

static uint64_t count_errors(const struct health *health)
{
    struct output_health output;
    uint64_t errors = 0;

    for (size_t i = 0; health->readers[i]; i++)
        errors += reader_health(health->readers[i]).errors;
    for (size_t position = 0; outputs_next_health(health->outputs, &position, &output);)
        errors += output.sink.errors;
    return errors;
}

static void read_agent(const struct health *health, struct reading *reading)
{
    struct frame *frame = begin_frame(reading, &agent_schema);
    uv_rusage_t usage;
    size_t resident;

    if (!frame)
        return;
    frame_set(frame, 0, ROUNDS, health->rounds);
    frame_set_pair(frame, 0, ROUND_TIME, health->round_ns / NS_PER_TICK, health->rounds);
    frame_set(frame, 0, LATE_ROUNDS, health->late_rounds);
    frame_set(frame, 0, ERRORS, count_errors(health));
    frame_set(frame, 0, SERIES, health->series);
    frame_set(frame, 0, LOST, health->values_lost);
    if (reading_wants(reading, frame, PROCESSOR_TIME) && uv_getrusage(&usage) == 0)
        frame_set(frame, 0, PROCESSOR_TIME, ticks_of(usage.ru_utime) + ticks_of(usage.ru_stime));
    if (reading_wants(reading, frame, WORKING_SET) && uv_resident_set_memory(&resident) == 0)
        frame_set(frame, 0, WORKING_SET, resident);
}

static void read_sources(const struct health *health, struct reading *reading)
{
    struct frame *frame = begin_frame(reading, &source_schema);

    for (size_t i = 0; frame && health->readers[i]; i++) {
        struct reader_health source = reader_health(health->readers[i]);

        if (!source.is_used)
            continue;
        size_t row = frame_add_row(frame, (struct instance_key){.name = text_from(source.name)});
        frame_set(frame, row, UP, source.is_up);
        frame_set_pair(frame, row, READ_TIME, source.read_ns / NS_PER_TICK, source.reads);
        frame_set(frame, row, LATE_READS, source.late_reads);
        frame_set(frame, row, SOURCE_ERRORS, source.errors);
        frame_set(frame, row, EVENTS, source.events.seen);
        frame_set(frame, row, EVENTS_LOST, source.events.lost);
        frame_set(frame, row, EVENTS_LATE, source.events.late);
    }
}

static void read_outputs(const struct health *health, struct reading *reading)
{
    struct frame *frame = begin_frame(reading, &output_schema);
    struct output_health output;

    for (size_t position = 0; frame && outputs_next_health(health->outputs, &position, &output);) {
        size_t row = frame_add_row(frame, (struct instance_key){.name = text_from(output.name),
                                                                .identity = output.serial});

        frame_set(frame, row, SENT, output.sink.values_sent);
        frame_set(frame, row, SENT_RATE, output.sink.values_sent);
        frame_set(frame, row, QUEUED, output.sink.values_queued);
        frame_set(frame, row, DROPPED, output.sink.values_dropped);
        frame_set(frame, row, BYTES, output.sink.bytes_sent);
        frame_set(frame, row, OUTPUT_ERRORS, output.sink.errors);
    }
}

void health_read(const struct health *health, struct reading *reading)
{
    read_agent(health, reading);
    read_sources(health, reading);
    read_outputs(health, reading);
}
