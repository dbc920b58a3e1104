/* What a text log does not say of itself: the order of its dates, its decimal mark and its zone.
 * Each comes from an option, or from a cell that can be read in only one way. */
#pragma once
#include "sources/logs/lines.h"
#include "sources/logs/replay.h"
#include "sources/logs/text_header.h"

enum { TEXT_STYLE_USUAL_LOOK = 1 << 20 }; /* bytes ahead, in a file that looks as PerfMon's do */

struct text_style {
    enum date_order date_order;
    bool is_order_assumed; /* as PerfMon's own, with no date in sight to prove it */
    enum decimal_mark mark;
    bool has_both_marks; /* then each number must tell its own, and `mark` is unknown */

    /* Private. */
    const struct replay_options *options;
    const char *name;
    struct zone zone;
    bool has_zone; /* for this header */
    int64_t last_ns;
    uint32_t said; /* a bit for each remark */
};

enum text_doubt { DOUBT_DATE_ORDER, DOUBT_MARK };

void text_style_init(struct text_style *style, const struct replay_options *options,
                     const char *name);
void text_style_note_header(struct text_style *style);

/* The mark to read this cell with. */
enum decimal_mark text_style_mark_for(struct text_style *style, struct text cell);

/* Looks through the lines that follow for a cell that settles the doubt, and then rewinds them. The
 * error quotes the doubtful cell, and gives the cure. */
bool text_style_settle(struct text_style *style, enum text_doubt doubt, struct sheet_cell cell,
                       const struct text_header *header, struct line line, struct lines *lines,
                       struct error *err);

/* The moment of a row. Call it for one row after another. */
int64_t text_style_moment(struct text_style *style, const struct text_header *header,
                          const struct sheet_time *time, int64_t local_ns);
