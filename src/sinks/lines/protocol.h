/* A protocol that sends each value as a line of text: HEAD VALUE TAIL [TIME] "\n". An encoder
 * writes what never changes, once for each series; sinks/lines/line_sink.h does the rest. */
#pragma once
#include "config/options.h"
#include "model/round.h"

enum { LINE_MAX_PREFIX = 100 }; /* bytes */

enum name_style { NAMES_TACHO, NAMES_PERFTAP };

/* Of all the protocols. Each lists those that it takes. */
struct line_options {
    const char *prefix;
    const char *timer_prefix; /* NULL: the same as prefix */
    const char *timer_suffix;
    int names; /* enum name_style */
    bool has_timestamps;
    bool has_tags;
    bool is_replay; /* no line may go without its time */
};

/* How the text that an encoder wrote makes a line. */
struct line_form {
    size_t head_size;  /* the rest is the tail */
    bool ends_in_time; /* seconds since 1970 follow the tail */
};

struct line_protocol {
    uint16_t port;
    bool is_stream;          /* TCP, not UDP */
    bool reads_sign_as_step; /* so a negative value must follow a zero */
    bool has_timestamps;     /* always, whatever the options */
    /* Beside prefix, queue_size and packet_size. NULL for none. */
    const struct option_def *options;
    /* Writes head and tail into an empty buffer. */
    struct line_form (*encode)(struct buffer *text, const struct line_options *options,
                               const struct series *series);
};

extern const struct line_protocol statsd_protocol, statsite_protocol, dogstatsd_protocol,
    graphite_protocol, graphite_udp_protocol;
