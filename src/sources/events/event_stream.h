/* Where events come from: a file, or this machine as it runs. Every call can block, and a stream
 * belongs to one thread at a time. Events come in time order, or nearly so when live. */
#pragma once
#include "base/log.h"
#include "model/event.h"
#include "os/zone.h"
#include "query/scan.h"
#include "sources/logs/input.h"

enum {
    EVENT_STREAM_WAIT_MS = 200,  /* the longest that a pump waits */
    EVENT_STREAM_DELAY_MS = 2000 /* the furthest that live progress lags behind the clock */
};

/* What it points to outlives the stream. */
struct event_request {
    struct scan scan;
    const char *const *providers; /* PROVIDER[:keywords[:level]], to listen to live */
    size_t provider_count;
    const char *const *manifests; /* the paths of ETW manifests */
    size_t manifest_count;
    const char *time_field; /* for JSON lines; NULL for `timestamp` */
    const char *proc_root;  /* where live providers' processes are; NULL for the usual place */
    bool follows;           /* for JSON lines: go on as the file grows */
    struct zone zone;       /* for JSON lines: of times that name none */
    uint32_t code_page;     /* for JSON lines; 0 to guess it */
    /* For what a stream says once, such as that a fallback is in use or a limit was passed. It is
     * called within open and pump. May be NULL. */
    struct log *log;
};

enum pump_step {
    PUMP_MORE,
    PUMP_END,
    PUMP_FAILED, /* err says why; the stream can only be closed */
};

struct event_stream_class {
    const char *name; /* for messages; a file's kind has its article */
    /* For a kind of file: tells by peeking. NULL for a live stream. */
    bool (*is_at)(struct input *input);
    /* The input outlives the stream, and is NULL for a live one. */
    void *(*open)(const struct event_request *request, struct input *input, struct error *err);
    /* Tells the handler of a bounded amount: what has come, or a buffer's worth of a file. A live
     * stream waits once, not for each event, and always reports progress. */
    enum pump_step (*pump)(void *stream, const struct event_handler *handler, struct error *err);
    /* Stops and detaches whatever was started. */
    void (*close)(void *stream);
};
