/* Dotted names, by PerfTap's rule: prefix.host.object.instance.counter. docs/outputs.md has it. */
#pragma once
#include "sinks/lines/protocol.h"

/* The longest node whose file name, with ".wsp", a file system takes. */
enum { DOTTED_MAX_NODE = 250 };

/* For the option `names`: by enum name_style, ended by NULL. */
extern const char *const dotted_style_names[];

struct dotted_rule {
    enum name_style style;
    const char *prefix; /* one or more nodes, which keep their case; may be NULL */
    const char *suffix; /* likewise */
    bool is_tagged;     /* leave out the host and the instance */
    bool is_for_carbon; /* even PerfTap's names get no Unicode white space and no long node */
};

/* Adds valid UTF-8 without a control character, a space or any of `:;|/`. */
void dotted_add(struct buffer *buffer, const struct series *series, struct dotted_rule rule);

/* Whether PerfTap sent the series as a timer, which receivers file in a tree of its own. */
bool dotted_is_timer(const struct series *series);

/* If what was added since `start` is longer than max_size, cuts it to that and ends it in a hash of
 * the whole, so that long names stay apart. */
void dotted_shorten(struct buffer *buffer, size_t start, size_t max_size);
