/* The blocks of Windows performance data in a file: a capture, or bare blocks one after another.
 * Bare blocks in a row that have the same time are one round. */
#pragma once
#include "formats/perf_block.h"
#include "formats/perf_names.h"
#include "sources/logs/input.h"

#define BLOCK_FILE_KINDS "a capture or a block of Windows performance data"

struct block_file;

/* Tells by peeking. */
bool block_file_is_at(struct input *input);
/* The input must be such a file, and outlive the result. */
struct block_file *block_file_open(struct input *input, struct error *err);
/* Accepts NULL. */
void block_file_close(struct block_file *file);

/* Those that the file has given so far. The address does not change. */
const struct perf_names *block_file_names(const struct block_file *file);

enum block_step {
    BLOCK_STEP_TABLE, /* a name table, which the file's names now hold */
    BLOCK_STEP_BLOCK,
    BLOCK_STEP_ROUND_END, /* follows the last block of every round */
    BLOCK_STEP_DAMAGED,   /* err says where and how; reading goes on */
    BLOCK_STEP_END,       /* ask input_check whether that is the file's end */
};

/* A table or a block, valid until the next step. */
struct block_part {
    struct bytes bytes;
    enum perf_table table;
    struct perf_block block; /* open, and with its true time */
};

enum block_step block_file_next(struct block_file *file, struct block_part *part,
                                struct error *err);
