/* A private copy of one segment: what it declares, checked, and its latest sums. */
#pragma once
#include "declaration.h"
#include "sources/apps/folder.h"

struct copy {
    struct segment_header header;
    struct declaration declaration;
    uint64_t *words;   /* SEGMENT_WORDS for each counter, added up over the shards */
    uint64_t taken_ns; /* by tacho_now; 0 before the first */

    /* Private. */
    char *table;
    struct tacho_counter *counters;
    size_t written_end; /* past it, the file was all zeros at the last look */
};

/* Room for the shards of any segment. Start one as `{0}`, and free its words. */
struct shards {
    uint64_t *words;
    size_t capacity;
};

/* Reads the table that a header announces. Nothing in the header need be true. */
struct copy *copy_new(const struct app_file *file, const struct segment_header *header,
                      struct error *err);
void copy_free(struct copy *copy);

/* Takes the sums anew. */
bool copy_refresh(struct copy *copy, const struct app_file *file, struct shards *scratch,
                  struct error *err);
