/* From the names that people give counters to the words of Prometheus' names: lower-case ASCII,
 * joined by underscores, and none of those that `promtool check metrics` objects to. */
#pragma once
#include "base/buffer.h"
#include "model/schema.h"

enum { WORDS_MAX_BYTES = 150 }; /* that one call adds; a longer name is cut */

/* What a metric's suffixes will say, so that its words need not. */
struct wording {
    enum unit unit;        /* the counter's: a word for it is dropped, or becomes base_unit */
    const char *base_unit; /* "bytes", or NULL */
    bool is_total;         /* of a rate, so it is not "per second" */
};

/* Each word gets an underscore in front, unless the buffer is empty. */
void words_add_plain(struct buffer *name, struct text text);
/* The same for a part of a metric's name. It ends in the base unit, unless that stands before a
 * "per", as in `bytes_per_read`. */
void words_add(struct buffer *name, struct text text, struct wording wording);
