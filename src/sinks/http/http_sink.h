/* What all outputs over HTTP share: the URL, the options, the dry run and the courier. A protocol
 * adds its encoder, and its rows in the list of schemes in sinks/sink.c. */
#pragma once
#include "config/options.h"
#include "sinks/delivery/verdict.h"
#include "sinks/scheme.h"

/* Encoders end a batch once it has this many bytes. */
enum { HTTP_BATCH_SIZE = 64 << 10 };

struct http_sink;

struct http_protocol {
    struct posting_rules rules;
    uint16_t port;    /* for a URL that gives none; 0 for that of HTTP or HTTPS */
    const char *path; /* likewise; may be NULL */

    const struct option_def *options; /* its own, or NULL; they fill a zeroed struct */
    size_t options_size;
    /* May be NULL. Checks and completes the options once they are read; false after a mistake. A
     * protocol whose scheme stands alone sets *url to where it posts. */
    bool (*check)(void *options, struct settings *settings, const struct destination *destination,
                  const char **url);
    /* May be NULL. The plan's account, from the checked options. */
    struct text (*account)(const void *options);

    /* Copies what it keeps of the options. The name outlives it. NULL when out of memory. */
    void *(*open)(const void *options, struct http_sink *sink, struct log *log, const char *name);
    void (*encode)(void *encoder, const struct round *round);
    /* Adds its last batches, if it has any, and frees the encoder. */
    void (*close)(void *encoder);
    /* May be NULL. How many values it holds that are in no batch yet. */
    uint64_t (*values_held)(const void *encoder);
    /* May be NULL. Puts them in batches. */
    void (*flush)(void *encoder);
};

/* A scheme's `read`. */
bool http_sink_read(const void *http_protocol, struct settings *settings,
                    const struct destination *destination, struct sink_plan *plan);

/* --- For encoders --------------------------------------------------------------------------- */

/* Copies a batch, which is not compressed. */
void http_sink_add(struct http_sink *sink, struct bytes batch, uint32_t values);
/* Counts values that could not be encoded. */
void http_sink_drop(struct http_sink *sink, uint64_t values);
/* Where to print what is sent, as lines for a person; NULL if nobody asked for that. */
FILE *http_sink_echo(const struct http_sink *sink);
/* Keeps a secret of the protocol's own out of the log. The text is copied. */
void http_sink_hide(struct http_sink *sink, struct text secret);
