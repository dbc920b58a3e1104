/* Runs one source on the workers, and deals with its being slow, stuck or broken. Loop thread
 * only. */
#pragma once
#include "agent/survey.h"
#include "base/fault.h"
#include "os/workers.h"
#include "sources/source.h"

struct reader_setup {
    const struct source_class *source_class;
    const struct source_options *options; /* must outlive the reader's last reader_ask */
    const char *host;
    struct workers *workers;
    struct log *log;
    void (*on_answer)(void *context, bool is_first); /* take it before the next reader_ask */
    void *context;
    bool is_single_read;
};

struct reader_health {
    const char *name;
    bool is_used; /* some path may ask for one of its objects */
    bool is_up;
    uint64_t reads;
    uint64_t read_ns;
    uint64_t late_reads; /* times that a round went without it */
    uint64_t errors;
    struct event_counts events;
    const struct mishap *last_error; /* the reader's own, or NULL */
};

struct reader;

/* The source is opened when a path first asks for it. NULL when out of memory. */
struct reader *reader_open(const struct reader_setup *setup, struct selection *selection);
/* If a read is under way, the rest happens when that returns. Accepts NULL. */
void reader_close(struct reader *reader);
/* An answer for the former selection is thrown away. */
void reader_select(struct reader *reader, struct selection *selection);

/* Starts a read, unless nothing due wants the source, it is backing off, or it still has an
 * earlier question. */
void reader_ask(struct reader *reader, uint32_t due, int64_t time_ns);
/* Whether the last reader_ask started a read that has not returned. */
bool reader_is_awaited(const struct reader *reader);
/* Likewise, for a source that has to find out which objects it has. */
bool reader_is_discovering(const struct reader *reader);
/* Whether it is busy with its very first read, or that said that more is to come. */
bool reader_is_starting(const struct reader *reader);
/* Counts a read that the round gives up waiting for. */
void reader_note_deadline(struct reader *reader);
/* Logs, once, that a read has been under way for long. reader_ask does so when it is due again. */
void reader_note_silence(struct reader *reader);
/* The answer, once, valid until the next reader_ask. NULL if there is none to use. */
const struct reading *reader_take(struct reader *reader);

/* Adds the objects that the source is known to have. */
void reader_add_schemas(const struct reader *reader, struct survey *survey);
struct reader_health reader_health(const struct reader *reader);
