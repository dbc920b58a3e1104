/* What the printing sink needs of each layout, and what they share. */
#pragma once
#include "os/new_file.h"
#include "sinks/print/print.h"

struct page {
    struct print_options options;
    struct log *log;
    struct buffer text;    /* not yet written */
    struct new_file *file; /* NULL for standard output */
    bool has_failed;
    struct error failure;
};

struct layout {
    size_t state_size; /* its state starts as that many zero bytes */
    void (*add_round)(void *state, const struct round *round, struct page *page);
    void (*release)(void *state);                   /* may be NULL */
    void (*finish)(void *state, struct page *page); /* may be NULL; all text has been written */
};

extern const struct layout table_layout;
extern const struct layout perfmon_layout;
extern const struct layout json_layout;

/* Writes the text out if much has gathered. Call it between values. */
void page_spill(struct page *page);
/* Nothing more is written, and the run ends. The first cause stays. */
void page_fail(struct page *page, const struct error *cause);

/* Whether the sample gets a line: a gap has none, unless its raw numbers are wanted. */
bool page_shows(const struct page *page, const struct sample *sample);
const struct counter_type *sample_type(const struct sample *sample);
void sample_add_raw(struct buffer *buffer, const struct sample *sample);
