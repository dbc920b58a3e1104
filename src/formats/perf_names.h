/* Windows' tables of counter names and help texts, by index. A zeroed struct has none. */
#pragma once
#include "base/buffer.h"
#include "base/bytes.h"
#include "base/error.h"

enum {
    PERF_TABLE_MAX_SIZE = 64 << 20, /* bytes of one table */
    PERF_TABLE_MAX_TEXT = 4096,     /* UTF-16 units of one text; the rest is cut */
};

/* Captures hold these numbers. */
enum perf_table {
    PERF_TABLE_NAMES,       /* in English: the registry value "Counter 009" */
    PERF_TABLE_LOCAL_NAMES, /* in the machine's language */
    PERF_TABLE_HELP,
    PERF_TABLE_LOCAL_HELP,
    PERF_TABLE_COUNT,
};

struct perf_names {
    /* Private. */
    struct perf_names_table {
        struct buffer texts;
        struct perf_names_entry *entries; /* in the order of their indexes */
        size_t count;
        size_t capacity;
    } tables[PERF_TABLE_COUNT];
};

/* Frees the memory, and leaves no names. */
void perf_names_release(struct perf_names *names);

/* Replaces one table with a copy of a REG_MULTI_SZ of pairs: a decimal index, then its text. False
 * if that is damaged; the pairs that are whole are kept even so. */
bool perf_names_load(struct perf_names *names, enum perf_table table, struct bytes pairs,
                     struct error *err);

/* These give NULL when there is none, and are valid until the next load. */
const char *perf_names_find(const struct perf_names *names, enum perf_table table, uint32_t index);
/* In English, or failing that in the machine's language. */
const char *perf_names_name(const struct perf_names *names, uint32_t index);
const char *perf_names_help(const struct perf_names *names, uint32_t index);

struct perf_subject {
    char string[160];
};

/* What a message calls an object, whose index is 0 if it is unknown. */
struct perf_subject perf_names_subject(const struct perf_names *names, uint32_t index);

/* Walks the indexes whose name in either language matches the pattern, as in text_matches. A name
 * often has several, and an index can come twice. Start with *position at 0. It reads through the
 * tables, so keep what it finds. */
bool perf_names_next_index(const struct perf_names *names, struct text pattern, size_t *position,
                           uint32_t *index);
