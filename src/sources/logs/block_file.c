#include "sources/logs/block_file.h"

#include "formats/capture.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SEARCH_STEP = 64 << 10, SIGNATURE_SIZE = 8 };

struct block_file {
    struct input *input;
    struct perf_names names;
    bool is_capture;
    bool is_in_round;

    /* Of bare blocks. */
    uint64_t round_ticks;
    uint64_t round_100ns;

    /* Of a capture. */
    size_t round_left; /* bytes */
    int64_t round_time_ns;
    bool may_end; /* its last record was its end, or a cut that has been reported */
};

bool block_file_is_at(struct input *input)
{
    struct bytes head = input_peek(input, INPUT_HEAD_SIZE);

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

/* --- Finding one's place -------------------------------------------------------------------- */

/* A host or an instance may be called PERFORMANCE_TEST, but no name goes on with a version. */
static bool starts_block(struct bytes bytes)
{
    struct perf_block block;
    struct error ignored;

    return perf_block_is_at(bytes) && perf_block_open(&block, bytes, &ignored) &&
           block.version == 1;
}

static bool starts_record(struct bytes bytes)
{
    struct capture_record record;

    return capture_read_record(bytes, &record);
}

/* How far ahead the next start is, from `at` on: at most at the limit, or the file's end. */
static size_t find_start(struct input *input, bool (*starts)(struct bytes), size_t at, size_t limit)
{
    while (at < limit) {
        size_t end = limit - at < SEARCH_STEP ? limit : at + SEARCH_STEP;
        struct bytes ahead = input_peek(input, end + PERF_BLOCK_HEADER_SIZE);

        for (; at < end; at++) {
            if (at >= ahead.size || starts(bytes_skip(ahead, at)))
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

/* err holds the reason why nothing can be read from `start` on. */
static enum block_step skip_damage(struct input *input, uint64_t start,
                                   bool (*starts)(struct bytes), struct error *err)
{
    for (size_t size = 1; size > 0; size = find_start(input, starts, 0, SEARCH_STEP))
        input_skip(input, size);
    error_prefix(err, "%" PRIu64 " bytes are skipped", input_offset(input) - start);
    return damaged_at(start, err);
}

/* --- Blocks --------------------------------------------------------------------------------- */

/* One that is cut, or claims too much, ends where the next begins. */
static enum block_step take_block(struct input *input, size_t max_size, struct block_part *part,
                                  struct error *err)
{
    uint64_t offset = input_offset(input);

    part->bytes = input_peek(input, find_start(input, starts_block, SIGNATURE_SIZE, max_size));
    input_skip(input, part->bytes.size);
    if (perf_block_open(&part->block, part->bytes, err))
        return BLOCK_STEP_BLOCK;
    error_prefix(err, "expected a block");
    return damaged_at(offset, err);
}

static enum block_step end_round(struct block_file *file)
{
    file->is_in_round = false;
    return BLOCK_STEP_ROUND_END;
}

static enum block_step next_bare(struct block_file *file, struct block_part *part,
                                 struct error *err)
{
    uint64_t offset = input_offset(file->input);
    struct bytes header = input_peek(file->input, PERF_BLOCK_HEADER_SIZE);
    struct perf_block next;

    if (header.size == 0)
        return file->is_in_round ? end_round(file) : BLOCK_STEP_END;
    if (!perf_block_open(&next, header, err)) {
        error_prefix(err, "expected a block");
        return skip_damage(file->input, offset, starts_block, err);
    }
    if (file->is_in_round &&
        (next.ticks != file->round_ticks || next.time_100ns != file->round_100ns))
        return end_round(file);

    enum block_step step = take_block(
        file->input, next.size < PERF_BLOCK_MAX_SIZE ? next.size : PERF_BLOCK_MAX_SIZE, part, err);
    if (part->bytes.size == PERF_BLOCK_MAX_SIZE && next.size > PERF_BLOCK_MAX_SIZE) {
        error_format(err, "a block is larger than the limit of %d MB", PERF_BLOCK_MAX_SIZE >> 20);
        return skip_damage(file->input, offset, starts_block, err);
    }
    file->is_in_round |= step == BLOCK_STEP_BLOCK;
    file->round_ticks = next.ticks;
    file->round_100ns = next.time_100ns;
    return step;
}

/* --- Captures ------------------------------------------------------------------------------- */

static enum block_step next_of_round(struct block_file *file, struct block_part *part,
                                     struct error *err)
{
    enum block_step step = take_block(file->input, file->round_left, part, err);

    file->round_left -= part->bytes.size;
    file->is_in_round |= step == BLOCK_STEP_BLOCK;
    part->block.time_ns = file->round_time_ns;
    return step;
}

static enum block_step take_table(struct block_file *file, struct capture_record record,
                                  struct block_part *part, struct error *err)
{
    uint64_t offset = input_offset(file->input);

    part->table = (enum perf_table)record.argument;
    part->bytes = input_peek(file->input, record.size);
    input_skip(file->input, record.size);
    if (perf_names_load(&file->names, part->table, part->bytes, err))
        return BLOCK_STEP_TABLE;
    error_prefix(err, "a name table");
    return damaged_at(offset, err);
}

/* Takes the header of a record whose payload is all there. */
static bool take_record(struct block_file *file, struct capture_record *record, struct error *err)
{
    uint64_t offset = input_offset(file->input);
    size_t size = CAPTURE_RECORD_HEADER_SIZE;
    struct bytes ahead = input_peek(file->input, size);
    bool is_record = capture_read_record(ahead, record);

    if (is_record && record->size <= CAPTURE_MAX_PAYLOAD) {
        size += record->size;
        ahead = input_peek(file->input, size);
    } else if (ahead.size == size || file->may_end) {
        if (is_record)
            error_format(err, "a record is larger than the limit of %d MB",
                         CAPTURE_MAX_PAYLOAD >> 20);
        else
            error_format(err, "expected a record");
        skip_damage(file->input, offset, starts_record, err);
        file->may_end = input_peek(file->input, 1).size == 0;
        return false;
    }
    file->may_end = ahead.size < size || record->kind == CAPTURE_END;
    if (ahead.size < size) {
        input_skip(file->input, ahead.size);
        error_format(err, "the capture is cut short");
        damaged_at(offset, err);
        return false;
    }
    input_skip(file->input, record->kind == CAPTURE_END ? size : CAPTURE_RECORD_HEADER_SIZE);
    return true;
}

static enum block_step next_captured(struct block_file *file, struct block_part *part,
                                     struct error *err)
{
    struct capture_record record;

    if (file->round_left == 0 && file->is_in_round)
        return end_round(file);
    while (file->round_left == 0) {
        if (file->may_end && input_peek(file->input, 1).size == 0)
            return BLOCK_STEP_END;
        if (!take_record(file, &record, err))
            return BLOCK_STEP_DAMAGED;
        if (record.kind == CAPTURE_TABLE)
            return take_table(file, record, part, err);
        if (record.kind == CAPTURE_ROUND) {
            file->round_left = record.size;
            file->round_time_ns = (int64_t)record.argument;
        }
    }
    return next_of_round(file, part, err);
}

enum block_step block_file_next(struct block_file *file, struct block_part *part, struct error *err)
{
    return file->is_capture ? next_captured(file, part, err) : next_bare(file, part, err);
}
