/* A kind of file that can be replayed. replay.c lists them. */
#pragma once
#include "sources/logs/input.h"
#include "sources/logs/replay.h"

struct log_kind {
    const char *name; /* for messages, with its article */
    /* Tells by peeking. */
    bool (*is_at)(struct input *input);
    /* The input and the options outlive the reader. */
    void *(*open)(struct input *input, const struct replay_options *options, struct error *err);
    /* As replay_next. The caller looks for errors of the input. */
    enum replay_step (*next)(void *reader, struct reading *reading, struct error *err);
    void (*close)(void *reader);
};

extern const struct log_kind binary_log_kind;
extern const struct log_kind block_log_kind;
extern const struct log_kind recording_log_kind;
extern const struct log_kind json_log_kind;
extern const struct log_kind text_log_kind;
extern const struct log_kind trace_log_kind;

enum { TEXT_LOG_MAX_TITLE_BYTES = 64 << 10 }; /* before a header, and with its first path */
enum header_search { HEADER_FOUND, HEADER_NONE, HEADER_OUT_OF_REACH /* if there is one */ };

/* What text_log_kind tells by. */
enum header_search text_log_find_header(struct input *input);

/* Whether it has the keys of counters but other values, so that it may as well hold events. */
bool json_log_is_in_doubt(struct input *input);
