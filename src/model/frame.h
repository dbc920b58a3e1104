/* One object at one moment: a table of instances by counters, of raw cells.
 *
 * A source refills the same frame for every read, and the frame keeps its memory, so a steady
 * round allocates nothing. It belongs to one thread at a time. */
#pragma once
#include "base/buffer.h"
#include "base/map.h"
#include "model/schema.h"

enum {
    FRAME_MAX_ROWS = 1000000,
    FRAME_MAX_TEXT_BYTES = 256 << 20, /* of all names and labels */
    FRAME_MAX_NAME = 1024,            /* bytes of a name or a label; the rest is cut */
};

/* The row of an instance that there was no room for. Every call accepts it and does nothing. */
#define FRAME_NO_ROW SIZE_MAX

/* As PDH's raw counter. model/counter_type.h says what the numbers mean. */
struct cell {
    uint64_t value;
    uint64_t second;
    uint32_t items;  /* how many things a multi-timer times */
    bool is_present; /* absent is never 0 */
};

/* What a recording knows of a cell besides; see struct sample. It takes the place of cooking. */
struct cooked {
    double value;
    uint64_t value_total;
    uint64_t second_total;
    uint32_t interval;
    bool is_named;
};

/* Its texts are valid UTF-8 without NUL, but may hold anything else, line ends included. */
struct instance {
    uint64_t identity;  /* differences are taken by this, never by name or position */
    struct text name;   /* as PerfMon shows it: parent/name#number */
    struct text labels; /* see instance_next_label */
    uint32_t number;    /* 0 for the first of its name */
    bool has_parent;
    bool is_total; /* it sums up other instances */
};

/* What a source knows of an instance. The texts may be any bytes. */
struct instance_key {
    struct text name;
    struct text parent; /* usually empty */
    uint64_t identity;  /* 0 when there is nothing better than the name */
    bool is_total;
};

struct frame {
    const struct schema *schema;
    const char *host;
    int64_t time_ns;
    uint64_t clock;      /* what frame_set gives cells as their second; the source sets it */
    size_t row_count;    /* an object without instances always has the one row 0 */
    size_t dropped_rows; /* for the limit, or for lack of memory */

    /* Private. */
    struct frame_row *rows;
    size_t row_capacity;
    struct cell *cells;
    size_t cell_capacity;
    struct buffer texts;
    struct map names; /* from a name in lower case to the last number given to it */
    bool lists_numbered_names;
    struct cooked *cooked; /* one a cell, in the frames of a recording */
    size_t cooked_capacity;
};

/* NULL when out of memory. */
struct frame *frame_new(const struct schema *schema);
void frame_free(struct frame *frame);
/* Empties it for another moment. The host is borrowed. */
void frame_reset(struct frame *frame, const char *host, int64_t time_ns);

/* Adds an instance whose cells are all absent, and returns its row. A name that is taken, in any
 * letter case, gets the next `#number`; the name `_Total` is kept for a total. */
size_t frame_add_row(struct frame *frame, struct instance_key key);
/* The row must be the newest. An empty value adds nothing. */
void frame_add_label(struct frame *frame, size_t row, const char *key, struct text value);

/* For a recording, in place of frame_add_row: adds the instance just as it was, or gives the one
 * row of an object without instances. Each cell that is set also needs its frame_cooked. */
size_t frame_restore_row(struct frame *frame, struct instance instance);
/* As frame_edit_cells. NULL unless the rows were restored. */
struct cooked *frame_cooked(const struct frame *frame, size_t row);

/* For an identity that is known only once the other rows are. */
void frame_set_identity(struct frame *frame, size_t row, uint64_t identity);

/* For a counter whose second number is the frame's clock, or that has none. */
void frame_set(struct frame *frame, size_t row, size_t counter, uint64_t value);
/* For one with a base, or with a clock of its own. */
void frame_set_pair(struct frame *frame, size_t row, size_t counter, uint64_t value,
                    uint64_t second);
/* As frame_set, for a type whose first number is a double. */
void frame_set_real(struct frame *frame, size_t row, size_t counter, double value);
void frame_set_cell(struct frame *frame, size_t row, size_t counter, struct cell cell);
/* The row's cells, for a source that sets very many; NULL for FRAME_NO_ROW. They are valid until
 * the next row is added. */
struct cell *frame_edit_cells(struct frame *frame, size_t row);

/* Both want a real row, and are valid until the next row or label is added. */
struct instance frame_instance(const struct frame *frame, size_t row);
const struct cell *frame_cells(const struct frame *frame, size_t row);

/* Takes the next label from a copy of instance.labels. False when there are no more. */
bool instance_next_label(struct text *labels, struct text *key, struct text *value);
/* The value of a COUNTER_REAL's cell. */
double cell_real(struct cell cell);
