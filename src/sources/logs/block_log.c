/* Replays captures and bare blocks. */
#include "formats/perf_decoder.h"
#include "formats/perf_namer.h"
#include "sources/logs/block_file.h"
#include "sources/logs/log_kind.h"

#include <stdlib.h>

enum { MAX_HOST_SIZE = 255 };

struct block_log {
    const char *name;
    struct block_file *file;
    struct perf_decoder *decoder;
    struct perf_namer namer;
    struct buffer host;
};

static void close_log(void *reader)
{
    struct block_log *log = reader;

    if (!log)
        return;
    perf_decoder_free(log->decoder);
    block_file_close(log->file);
    perf_namer_release(&log->namer);
    buffer_release(&log->host);
    free(log);
}

static void *open_log(struct input *input, const struct replay_options *options, struct error *err)
{
    (void)options;
    struct block_file *file = block_file_open(input, err);

    if (!file)
        return NULL;

    struct block_log *log = calloc(1, sizeof *log);
    if (log)
        log->decoder = perf_decoder_new(block_file_names(file), (struct perf_labeller){0});
    if (!log || !log->decoder) {
        error_no_memory(err);
        block_file_close(file);
        free(log);
        return NULL;
    }
    log->name = input_name(input);
    log->file = file;
    log->host.limit = MAX_HOST_SIZE;
    return log;
}

static struct text host_of(struct block_log *log, const struct perf_block *block)
{
    perf_namer_begin(&log->namer, block);
    buffer_truncate(&log->host, 0);
    buffer_add_printable(&log->host, perf_namer_host(&log->namer), '?');
    return buffer_text(&log->host);
}

static void read_block(struct block_log *log, const struct perf_block *block,
                       struct reading *reading)
{
    struct error err;

    reading_set_time(reading, block->time_ns);
    if (reading_set_host(reading, host_of(log, block), &err))
        perf_decoder_read(log->decoder, block, reading);
    else
        reading_problem(reading, &err, "%s", log->name);
}

static enum replay_step next_moment(void *reader, struct reading *reading, struct error *err)
{
    struct block_log *log = reader;

    for (;;) {
        struct block_part part;
        enum block_step step = block_file_next(log->file, &part, err);

        if (step == BLOCK_STEP_BLOCK)
            read_block(log, &part.block, reading);
        else if (step == BLOCK_STEP_DAMAGED)
            reading_problem(reading, err, "%s", log->name);
        else if (step != BLOCK_STEP_TABLE)
            return step == BLOCK_STEP_ROUND_END ? REPLAY_MOMENT : REPLAY_END;
    }
}

const struct log_kind block_log_kind = {
    .name = BLOCK_FILE_KINDS,
    .is_at = block_file_is_at,
    .open = open_log,
    .next = next_moment,
    .close = close_log,
};
