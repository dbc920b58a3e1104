/* One read of one source: the question (which paths are due) and the answer (frames, and what went
 * wrong on the way). It is kept from read to read, and belongs to one thread at a time. */
#pragma once
#include "model/event.h"
#include "model/frame.h"
#include "model/selection.h"

enum {
    READING_MAX_PROBLEMS = 64, /* more are only counted */
    READING_MAX_HOSTS = 1024,
    READING_MAX_OBJECTS = 32768, /* over all hosts and reads; more are problems */
};

/* A part of a source that failed while the rest was read. */
struct problem {
    char subject[200]; /* the same from read to read: "LogicalDisk(/mnt/nas)" */
    struct error cause;
    bool is_notice;
};

struct reading;

/* --- For sources ---------------------------------------------------------------------------- */

/* The object's frame, emptied and made part of the answer. NULL when no path that is due asks for
 * the object: then read nothing for it. An object without a frame is taken to be gone. */
struct frame *reading_frame(struct reading *reading, const struct schema *schema);

/* For a schema that has been replaced, and is not in this answer: frees its frame. */
void reading_retire(struct reading *reading, const struct schema *schema);

/* Whether a path that is due may ask for this counter, of some instance. A source need not ask:
 * cells that nobody wants are ignored. It asks in order to skip work. */
bool reading_wants(struct reading *reading, const struct frame *frame, size_t counter);
/* Likewise for any counter from first to last. */
bool reading_wants_any(struct reading *reading, const struct frame *frame, size_t first,
                       size_t last);
/* For each counter, whether a path that is due asks for it of the instance with this name. The
 * array is valid until the next call for the same frame. */
const bool *reading_wants_of(struct reading *reading, const struct frame *frame, struct text name);
/* Whether any path, due or not, may ask for an instance other than the one with this name. */
bool reading_selects_others(struct reading *reading, const struct frame *frame, struct text name);

/* As reading_wants_of, before any frame is begun. NULL when no path that is due asks for the
 * object. */
const bool *reading_wants_ahead(struct reading *reading, const struct schema *schema,
                                struct text name);

/* For a file, which has a time and hosts of its own. Both hold for the frames that are begun
 * afterwards, so one answer can have several hosts. The host is copied; the empty one is the
 * reading's own, with which each read starts. False past the limit. */
void reading_set_time(struct reading *reading, int64_t time_ns);
bool reading_set_host(struct reading *reading, struct text host, struct error *err);

/* Says that the source's clocks have jumped since its last read, so that no difference across the
 * two is true. Every series that takes two samples has a gap. */
void reading_note_jump(struct reading *reading);
/* For a first read: what it has attached to has values to come, so a path that matches nothing yet
 * is no reason to give up. */
void reading_note_more_to_come(struct reading *reading);
/* Says that this answer is of some objects only: one without a frame is not gone. */
void reading_note_partial(struct reading *reading);

/* What a recording knows of the round that an answer was. */
struct recorded {
    uint32_t due;    /* as in struct round; else ALL_INTERVALS */
    bool is_priming; /* it was no round: it goes to a sink's `prime` */
};

void reading_set_recorded(struct reading *reading, struct recorded recorded);

/* For a source that is fed by events: how many there have been since it was opened. */
void reading_count_events(struct reading *reading, struct event_counts counts);

/* Reports a problem, on every read that has it. It is logged once, and again when it is over. */
PRINTF_LIKE(3, 4)
void reading_problem(struct reading *reading, const struct error *cause, const char *subject, ...);

/* Has something logged that is no failure, such as that a fallback is in use. Say it just once. */
void reading_notice(struct reading *reading, const char *message, const char *subject);

/* Whether any path asks for the object, due or not. For a source that works between its reads. */
bool reading_selects_object(struct reading *reading, const struct schema *schema);

/* --- For whoever runs the source ------------------------------------------------------------ */

struct question {
    struct selection *selection;
    uint32_t due; /* the selection's intervals that are due */
    int64_t time_ns;
    bool is_single; /* the only read, to see what there is; what is costly to start should not be */
};

/* The host is copied. NULL when out of memory. */
struct reading *reading_new(const char *host);
void reading_free(struct reading *reading);

/* Drops the last answer and holds the selection. Loop thread only. */
void reading_begin(struct reading *reading, struct question question);
struct question reading_question(const struct reading *reading);
struct recorded reading_recorded(const struct reading *reading);
bool reading_has_jump(const struct reading *reading);
bool reading_has_more_to_come(const struct reading *reading);
bool reading_is_partial(const struct reading *reading);
struct event_counts reading_event_counts(const struct reading *reading);
/* As reading_frame, without beginning a frame. */
bool reading_wants_object(struct reading *reading, const struct schema *schema);

/* Walks the answer, in the order in which its frames were begun. Start with *position at 0; NULL
 * ends it. */
const struct frame *reading_next_frame(const struct reading *reading, size_t *position);
const struct problem *reading_next_problem(const struct reading *reading, size_t *position);
/* Those past READING_MAX_PROBLEMS. */
size_t reading_problems_left_out(const struct reading *reading);
/* As reading_next_frame, for every schema that was ever asked about, wanted or not. */
const struct schema *reading_next_schema(const struct reading *reading, size_t *position);
