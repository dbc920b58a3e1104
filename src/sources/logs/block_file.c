#include "sources/logs/block_file.h"

#include "formats/capture.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SEARCH_STEP = 64 << 10, SIGNATURE_SIZE = 8 };

struct block_file {
    struct input *input;
    struct perf_names names;
    bool is_capture;
    bool may_end; /* a capture's last record was its end, or a cut that has been reported */
    bool is_in_round;
    uint64_t round_ticks;
    uint64_t round_100ns;
};

bool block_file_is_at(struct bytes head)
{
    return capture_is_at(head) || perf_block_is_at(head);
}

struct block_file *block_file_open(struct input *input, struct error *err)
{
    struct bytes header = input_peek(input, CAPTURE_HEADER_SIZE);
    bool is_capture = capture_is_at(header);

    if (is_capture && !capture_check_header(header, err)) {
        error_prefix(err, "cannot read %s", input_name(input));
        return NULL;
    }

    struct block_file *file = calloc(1, sizeof *file);
    if (!file) {
        error_no_memory(err);
        return NULL;
    }
    *file = (struct block_file){.input = input, .is_capture = is_capture};
    input_skip(input, is_capture ? CAPTURE_HEADER_SIZE : 0);
    return file;
}

void block_file_close(struct block_file *file)
{
    if (file)
        perf_names_release(&file->names);
    free(file);
}

const struct perf_names *block_file_names(const struct block_file *file)
{
    return &file->names;
}

/* Whether a record of a capture, or a bare block, starts here. */
static bool starts_part(const struct block_file *file, struct bytes bytes)
{
    struct capture_record record;
    struct perf_block block;
    struct error ignored;

    if (file->is_capture)
        return capture_read_record(bytes, &record);
    return perf_block_is_at(bytes) && perf_block_open(&block, bytes, &ignored);
}

/* How far ahead the next part starts, from `at` on: at most at the limit, or the file's end. */
static size_t find_part(struct block_file *file, size_t at, size_t limit)
{
    while (at < limit) {
        size_t end = limit - at < SEARCH_STEP ? limit : at + SEARCH_STEP;
        struct bytes ahead = input_peek(file->input, end + PERF_BLOCK_HEADER_SIZE);

        for (; at < end; at++) {
            if (at >= ahead.size || starts_part(file, bytes_skip(ahead, at)))
                return at < ahead.size ? at : ahead.size;
        }
    }
    return limit;
}

/* err holds the cause. */
static enum block_step damaged_at(uint64_t offset, struct error *err)
{
    error_prefix(err, "damaged at byte %" PRIu64, offset);
    return BLOCK_STEP_DAMAGED;
}

/* err holds the reason why no part starts here. */
static enum block_step skip_damage(struct block_file *file, struct error *err)
{
    uint64_t start = input_offset(file->input);

    for (size_t size = 1; size > 0; size = find_part(file, 0, SEARCH_STEP))
        input_skip(file->input, size);
    file->may_end = input_peek(file->input, 1).size == 0;
    error_prefix(err, "%" PRIu64 " bytes are skipped", input_offset(file->input) - start);
    return damaged_at(start, err);
}

static enum block_step end_round(struct block_file *file)
{
    file->is_in_round = false;
    return BLOCK_STEP_ROUND_END;
}

static enum block_step next_bare(struct block_file *file, struct perf_block *block,
                                 struct error *err)
{
    uint64_t offset = input_offset(file->input);
    struct bytes header = input_peek(file->input, PERF_BLOCK_HEADER_SIZE);

    if (header.size == 0)
        return file->is_in_round ? end_round(file) : BLOCK_STEP_END;
    if (!perf_block_open(block, header, err)) {
        error_prefix(err, "expected a block");
        return skip_damage(file, err);
    }
    if (file->is_in_round &&
        (block->ticks != file->round_ticks || block->time_100ns != file->round_100ns))
        return end_round(file);

    /* One that is cut, or claims too much, ends where the next begins. */
    size_t size = find_part(file, SIGNATURE_SIZE,
                            block->size < PERF_BLOCK_MAX_SIZE ? block->size : PERF_BLOCK_MAX_SIZE);
    bool is_open = perf_block_open(block, input_peek(file->input, size), err);
    input_skip(file->input, size);
    if (!is_open) {
        error_prefix(err, "expected a block");
        return damaged_at(offset, err);
    }
    file->is_in_round = true;
    file->round_ticks = block->ticks;
    file->round_100ns = block->time_100ns;
    return BLOCK_STEP_BLOCK;
}

static bool use_record(struct block_file *file, struct capture_record record,
                       struct perf_block *block, struct error *err)
{
    struct bytes whole = input_peek(file->input, CAPTURE_RECORD_HEADER_SIZE + (size_t)record.size);
    struct bytes payload = bytes_skip(whole, CAPTURE_RECORD_HEADER_SIZE);

    input_skip(file->input, whole.size);
    file->may_end = record.kind == CAPTURE_END || payload.size < record.size;
    if (payload.size < record.size)
        return error_set(err, "the capture is cut short");
    if (record.kind == CAPTURE_TABLE)
        return perf_names_load(&file->names, (enum perf_table)record.argument, payload, err) ||
               error_wrap(err, "a name table");
    if (record.kind == CAPTURE_ROUND) {
        if (!perf_block_open(block, payload, err))
            return error_wrap(err, "a round's block");
        block->time_ns = (int64_t)record.argument;
        file->is_in_round = true;
    }
    return true;
}

static enum block_step next_captured(struct block_file *file, struct perf_block *block,
                                     struct error *err)
{
    if (file->is_in_round)
        return end_round(file);
    while (!file->is_in_round) {
        uint64_t offset = input_offset(file->input);
        struct bytes header = input_peek(file->input, CAPTURE_RECORD_HEADER_SIZE);
        struct capture_record record;

        if (header.size == 0 && file->may_end)
            return BLOCK_STEP_END;
        if (header.size < CAPTURE_RECORD_HEADER_SIZE && !file->may_end) {
            input_skip(file->input, header.size);
            file->may_end = true;
            error_format(err, "the capture is cut short");
            return damaged_at(offset, err);
        }
        if (!capture_read_record(header, &record)) {
            error_format(err, "expected a record");
            return skip_damage(file, err);
        }
        if (!use_record(file, record, block, err))
            return damaged_at(offset, err);
    }
    return BLOCK_STEP_BLOCK;
}

enum block_step block_file_next(struct block_file *file, struct perf_block *block,
                                struct error *err)
{
    return file->is_capture ? next_captured(file, block, err) : next_bare(file, block, err);
}
