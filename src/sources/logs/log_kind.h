/* A kind of file that can be replayed. replay.c lists them. */
#pragma once
#include "sources/logs/input.h"
#include "sources/logs/replay.h"

struct log_kind {
    const char *name; /* for messages, with its article */
    /* Tells from the first INPUT_HEAD_SIZE bytes. */
    bool (*is_at)(struct bytes head);
    /* The input outlives the reader. */
    void *(*open)(struct input *input, struct error *err);
    /* As replay_next, and false at the end. The caller looks for errors of the input. */
    bool (*next)(void *reader, struct reading *reading);
    void (*close)(void *reader);
};

extern const struct log_kind block_log_kind;
