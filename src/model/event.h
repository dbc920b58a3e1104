/* Things that happened, and whoever is told of them. All that an event points to is valid only
 * during the call that is given it. */
#pragma once
#include "base/error.h"
#include "base/log.h"
#include "model/value.h"

enum { EVENT_MAX_FIELDS = 256, EVENT_MAX_TEXT_BYTES = 1 << 20 /* of a decoded payload */ };
#define EVENT_FIELDS_LIMIT "256 fields"
#define EVENT_TEXT_LIMIT "1 MB of text"

/* A member of a structure is a field of its own, named `outer.inner`. */
struct field {
    struct text name;
    struct value value;
};

/* A row of the table `events`. */
struct event {
    int64_t time_ns;
    struct text provider; /* its name, or else its GUID */
    struct text name;     /* empty when unknown */
    int64_t id;           /* these two are -1 when unknown */
    int64_t pid;
    const struct field *fields;
    size_t field_count;
    const char *passed_limit; /* static words, if fields were left out for one; else NULL */
};

/* Says which limit the event passed, if it did, and unless *is_said. */
void event_warn_if_cut(const struct event *event, struct log *log, bool *is_said);

/* A row of the table `tcp`, or several that were merged: see struct scan. */
struct transfer {
    int64_t time_ns;
    uint64_t size;              /* in bytes, of them all */
    uint64_t count;             /* 1 unless merged */
    uint8_t remote_address[16]; /* in network order; IPv4 as ::ffff:a.b.c.d */
    uint16_t remote_port;
    uint16_t local_port;
    bool is_send;
    int64_t pid;         /* -1 when unknown */
    struct text process; /* empty when unknown */
};

/* Of the first two calls one may be NULL, and then that kind of row need not be decoded. The others
 * may not. */
struct event_handler {
    void (*on_event)(void *context, const struct event *event);
    void (*on_transfer)(void *context, const struct transfer *transfer);
    /* Whatever happened before this time has been told, so its windows can close. INT64_MIN marks
     * a pause, and closes none. */
    void (*on_progress)(void *context, int64_t time_ns);
    /* Events that happened and will never be told. */
    void (*on_lost)(void *context, uint64_t count);
    /* A part of the input that was skipped: where, and why. */
    void (*on_damage)(void *context, const struct error *cause);
    void *context;
};

/* Running totals, for the health objects. */
struct event_counts {
    uint64_t seen;
    uint64_t lost; /* by the system's buffers, or to damage */
    uint64_t late; /* came after their window had closed */
};
