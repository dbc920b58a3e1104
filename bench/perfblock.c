/* Usage: perfblock PROCESSES ROUNDS
 *
 * Parses and cooks a block with that many processes again and again, with every counter selected,
 * and takes zlib's crc32 of the same bytes in turn. A line a round gives the block's size, the
 * number of values, the two CPU times in nanoseconds, and the checksum. */
#include "formats/perf_decoder.h"
#include "model/tracker.h"
#include "support/fake_block.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <zlib.h>

enum { WARM_UP_ROUNDS = 4, NAME_SIZE = 24, MAX_PROCESSES = 30000 };
enum { RAW_32 = 0x00010000, RATE_32 = 0x10410400, START_AT = 13, PID_AT = 14 };

/* Windows' own Process object: index, type, size and offset. */
static const struct fake_counter counters[] = {
    {6, COUNTER_BUSY, 8, 8},
    {142, COUNTER_BUSY, 8, 16},
    {144, COUNTER_BUSY, 8, 24},
    {172, COUNTER_VALUE, 8, 32},
    {174, COUNTER_VALUE, 8, 40},
    {28, RATE_32, 4, 4},
    {178, COUNTER_VALUE, 8, 48},
    {180, COUNTER_VALUE, 8, 56},
    {182, COUNTER_VALUE, 8, 64},
    {184, COUNTER_VALUE, 8, 72},
    {186, COUNTER_VALUE, 8, 80},
    {680, RAW_32, 4, 88},
    {682, RAW_32, 4, 92},
    {684, COUNTER_ELAPSED, 8, 96},
    {784, RAW_32, 4, 104},
    {1410, RAW_32, 4, 108},
    {56, RAW_32, 4, 112},
    {58, RAW_32, 4, 116},
    {952, RAW_32, 4, 120},
    {1412, COUNTER_RATE, 8, 128},
    {1414, COUNTER_RATE, 8, 136},
    {1416, COUNTER_RATE, 8, 144},
    {1418, COUNTER_RATE, 8, 152},
    {1420, COUNTER_RATE, 8, 160},
    {1422, COUNTER_RATE, 8, 168},
    {1424, COUNTER_RATE, 8, 176},
    {1426, COUNTER_RATE, 8, 184},
    {1478, COUNTER_VALUE, 8, 192},
    {0},
};

enum { COUNTER_COUNT = COUNT_OF(counters) - 1 };

struct bench {
    size_t process_count;
    struct fake_instance *processes;
    char (*names)[NAME_SIZE];
    struct buffer block;
    struct selection *selection;
    struct perf_decoder *decoder;
    struct reading *reading;
    struct tracker *tracker;
};

/* As on a real machine, a quarter are svchost, and most others have namesakes too. */
static void name_processes(struct bench *bench)
{
    for (size_t i = 0; i < bench->process_count; i++) {
        if (i % 4 == 0)
            snprintf(bench->names[i], NAME_SIZE, "svchost");
        else
            snprintf(bench->names[i], NAME_SIZE, "Program%u", (unsigned)(i % 997));
        bench->processes[i].name = bench->names[i];
    }
}

/* Every counter of every process moves in every round. */
static void make_block(struct bench *bench, unsigned round)
{
    struct fake_object objects[2] = {{230, counters, bench->processes}};
    struct fake_block block = fake_block_at(round, objects);

    for (size_t i = 0; i < bench->process_count; i++) {
        uint64_t *values = bench->processes[i].values;

        for (size_t counter = 0; counter < COUNTER_COUNT; counter++)
            values[counter] = (i + counter + 1) * (round + 1);
        values[START_AT] = FAKE_FILETIME - i;
        values[PID_AT] = 4 * (i + 1);
    }
    objects[0].ticks = block.time_100ns;
    objects[0].ticks_per_second = SCHEMA_TICKS_PER_SECOND;
    buffer_truncate(&bench->block, 0);
    fake_block_add(&bench->block, block);
}

static void parse_and_cook(struct bench *bench)
{
    struct perf_block block;
    struct error err;

    reading_begin(bench->reading, (struct question){bench->selection, ALL_INTERVALS});
    if (perf_block_open(&block, fake_bytes(&bench->block), &err))
        perf_decoder_read(bench->decoder, &block, bench->reading);
    tracker_begin(bench->tracker, 0);
    tracker_feed(bench->tracker, bench->reading);
}

static size_t count_values(const struct bench *bench)
{
    struct round round = tracker_round(bench->tracker);
    size_t count = 0;

    for (size_t i = 0; i < round.sample_count; i++)
        count += sample_has_value(&round.samples[i]);
    return count;
}

/* The clock on the wall would charge the longer task with more of other programs' turns. */
static uint64_t cpu_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)(now.tv_sec * NS_PER_SECOND + now.tv_nsec);
}

static void run(struct bench *bench, unsigned rounds)
{
    for (unsigned round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
        make_block(bench, round);

        uint64_t start_ns = cpu_ns();
        uLong sum = crc32(0, fake_bytes(&bench->block).data, (uInt)bench->block.size);
        uint64_t middle_ns = cpu_ns();
        parse_and_cook(bench);
        uint64_t end_ns = cpu_ns();

        if (round >= WARM_UP_ROUNDS)
            printf("%zu %zu %" PRIu64 " %" PRIu64 " %lu\n", bench->block.size, count_values(bench),
                   middle_ns - start_ns, end_ns - middle_ns, sum);
    }
}

static bool prepare(struct bench *bench, const struct perf_names *names)
{
    struct rule rule = {.interval_ms = 1000};
    struct error err;

    bench->processes = calloc(bench->process_count + 1, sizeof *bench->processes);
    bench->names = calloc(bench->process_count, sizeof *bench->names);
    bench->selection = selection_new();
    if (!bench->processes || !bench->names || !bench->selection ||
        !path_parse(TEXT_OF("\\*\\*"), &rule.path, &err) ||
        !selection_add(bench->selection, rule, &err))
        return false;
    name_processes(bench);
    bench->decoder = perf_decoder_new(names, (struct perf_labeller){0});
    bench->reading = reading_new("bench");
    bench->tracker = tracker_new(bench->selection);
    return bench->decoder && bench->reading && bench->tracker;
}

static void release(struct bench *bench)
{
    tracker_free(bench->tracker);
    reading_free(bench->reading);
    perf_decoder_free(bench->decoder);
    selection_release(bench->selection);
    buffer_release(&bench->block);
    free(bench->names);
    free(bench->processes);
}

int main(int argc, char **argv)
{
    const struct perf_names names = {0};
    uint64_t processes;
    uint64_t rounds;

    if (argc != 3 || !text_to_u64(text_from(argv[1]), &processes) || processes == 0 ||
        processes > MAX_PROCESSES || !text_to_u64(text_from(argv[2]), &rounds) ||
        rounds > UINT16_MAX) {
        fputs("usage: perfblock PROCESSES ROUNDS\n", stderr);
        return EXIT_FAILURE;
    }

    struct bench bench = {(size_t)processes, .block = {.limit = PERF_BLOCK_MAX_SIZE}};
    bool is_ready = prepare(&bench, &names);
    if (is_ready)
        run(&bench, (unsigned)rounds);
    release(&bench);
    return is_ready ? EXIT_SUCCESS : EXIT_FAILURE;
}
