#include "sinks/screen/picture.h"

#include "base/calendar.h"
#include "sinks/screen/amount.h"
#include "sinks/screen/fit.h"

#include <stdio.h>
#include <string.h>

#define BOLD "\033[1m"
#define YELLOW "\033[33m"
#define CYAN "\033[36m"
#define NORMAL "\033[m"

enum {
    GAP = 2,
    HEADING_LINES = 2,
    FAIR_NAME_COLUMNS = 30, /* statistics give way before names get less */
    MIN_NAME_COLUMNS = 20,  /* and here the trend does */
    MIN_TREND_COLUMNS = 8,
    FAIR_TREND_COLUMNS = 16, /* beyond this, names come first */
    MIN_NUMBER_COLUMNS = 7,  /* enough for most, so that columns stay where they are */
    LEVELS = 8,
    LOWEST_BLOCK = 0x2581,
};

enum column { NAME, TREND, LAST, MEAN, LEAST, MOST, COLUMN_COUNT };

static const char *const titles[COLUMN_COUNT] = {"Counter", "Trend", "Last",
                                                 "Average", "Min",   "Max"};

struct drawing {
    const struct picture *picture;
    struct buffer *out;
    size_t row_count;   /* that there are */
    size_t rows, notes; /* that fit */
    bool has_heading, has_remark;
    bool has_hosts;
    size_t widths[COLUMN_COUNT]; /* 0 for one that has given way */
};

static size_t least_of(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t less(size_t a, size_t b)
{
    return a > b ? a - b : 0;
}

/* Call it for each row in turn, with a number that starts as 0. */
static const struct chronicle_entry *next_row(const struct picture *picture, size_t row,
                                              size_t *number)
{
    *number = picture->ranking ? picture->ranking->ranks[row].item
                               : chronicle_next(picture->chronicle, *number);
    return chronicle_entry(picture->chronicle, *number);
}

static struct text first_host(const struct chronicle *chronicle)
{
    return chronicle->count ? chronicle_entry(chronicle, chronicle_next(chronicle, 0))->path.host
                            : TEXT_OF("");
}

static void choose_rows(struct drawing *drawing)
{
    const struct chronicle *chronicle = drawing->picture->chronicle;
    struct ranking *ranking = drawing->picture->ranking;

    if (ranking)
        ranking->count = 0;
    for (size_t i = chronicle_next(chronicle, 0); i != 0; i = chronicle_next(chronicle, i)) {
        const struct chronicle_entry *entry = chronicle_entry(chronicle, i);

        drawing->has_hosts |= !text_equal(entry->path.host, first_host(chronicle));
        if (ranking && !entry->is_total)
            ranking_offer(ranking, entry->last, i);
    }
    drawing->row_count = ranking ? ranking->count : chronicle->count;
}

static void share_lines(struct drawing *drawing)
{
    const struct picture *picture = drawing->picture;
    size_t lines = picture->size.lines;

    drawing->has_heading = lines >= HEADING_LINES + 2;
    lines -= drawing->has_heading ? HEADING_LINES : 0;
    drawing->notes = least_of(picture->note_count, lines / 3);
    lines -= drawing->notes;
    drawing->has_remark =
        lines > 1 && (drawing->row_count > lines || picture->chronicle->left_out > 0);
    drawing->rows = least_of(drawing->row_count, lines - drawing->has_remark);
}

static struct path path_of(const struct drawing *drawing, const struct chronicle_entry *entry)
{
    struct path path = entry->path;

    if (!drawing->has_hosts)
        path.host = (struct text){0};
    return path;
}

static struct amount_text amount_of(const struct chronicle_entry *entry, enum column column)
{
    const double values[COLUMN_COUNT] = {
        [LAST] = entry->last, [MEAN] = entry->mean, [LEAST] = entry->least, [MOST] = entry->most};

    return amount_format(values[column], entry->unit, column == LAST);
}

static void widen(size_t *width, size_t wanted)
{
    if (wanted > *width)
        *width = wanted;
}

static void measure(struct drawing *drawing)
{
    size_t *widths = drawing->widths;

    widths[NAME] = strlen(titles[NAME]);
    widths[TREND] = MIN_TREND_COLUMNS;
    widths[LAST] = MIN_NUMBER_COLUMNS + strlen("/s");
    widths[MEAN] = widths[LEAST] = widths[MOST] = MIN_NUMBER_COLUMNS;
    for (size_t row = 0, number = 0; row < drawing->rows; row++) {
        const struct chronicle_entry *entry = next_row(drawing->picture, row, &number);

        widen(&widths[NAME],
              fit_path_width(path_of(drawing, entry), drawing->picture->traits.has_utf8));
        for (enum column column = LAST; column < COLUMN_COUNT; column++)
            widen(&widths[column], strlen(amount_of(entry, column).string));
    }
}

static size_t total_width(const size_t *widths)
{
    size_t total = widths[NAME];

    for (enum column column = TREND; column < COLUMN_COUNT; column++)
        total += widths[column] > 0 ? GAP + widths[column] : 0;
    return total;
}

/* Lets a column that is shown have what is spare, up to a width. */
static void grow(struct drawing *drawing, enum column column, size_t limit)
{
    size_t *widths = drawing->widths;
    size_t spare = less(drawing->picture->size.columns, total_width(widths));

    if (widths[column] > 0)
        widths[column] = least_of(widths[column] + spare, limit);
}

static void share_columns(struct drawing *drawing)
{
    static const enum column giving_way[] = {LEAST, MOST, MEAN};
    size_t columns = drawing->picture->size.columns;
    size_t *widths = drawing->widths;
    size_t longest_name = widths[NAME];

    widths[NAME] = least_of(longest_name, FAIR_NAME_COLUMNS);
    for (size_t i = 0; i < COUNT_OF(giving_way) && total_width(widths) > columns; i++)
        widths[giving_way[i]] = 0;
    if (total_width(widths) - widths[NAME] + least_of(longest_name, MIN_NAME_COLUMNS) > columns)
        widths[TREND] = 0;
    if (GAP + widths[LAST] >= columns)
        widths[LAST] = 0;
    widths[NAME] -= less(total_width(widths), columns);

    grow(drawing, NAME, least_of(longest_name, FAIR_NAME_COLUMNS + FAIR_TREND_COLUMNS));
    grow(drawing, TREND, FAIR_TREND_COLUMNS);
    grow(drawing, NAME, longest_name);
    grow(drawing, TREND, TREND_MAX_COLUMNS);
}

static void add_style(const struct drawing *drawing, const char *style)
{
    if (drawing->picture->has_colour)
        buffer_add_string(drawing->out, style);
}

static void add_spaces(const struct drawing *drawing, size_t count)
{
    buffer_add_format(drawing->out, "%*s", (int)count, "");
}

static void end_line(const struct drawing *drawing)
{
    add_style(drawing, NORMAL);
    buffer_add_string(drawing->out, drawing->picture->line_end);
}

static size_t add_text(const struct drawing *drawing, struct text text, size_t columns)
{
    return fit_text(drawing->out, text, columns, drawing->picture->traits.has_utf8);
}

static void add_note(const struct drawing *drawing, const char *note)
{
    add_style(drawing, YELLOW);
    add_text(drawing, text_from(note), drawing->picture->size.columns);
    end_line(drawing);
}

static void add_times_and_host(const struct drawing *drawing)
{
    const struct chronicle *chronicle = drawing->picture->chronicle;
    size_t columns = drawing->picture->size.columns;
    char times[64];

    if (chronicle->is_whole_file)
        snprintf(times, sizeof times, "%.19sZ to %.19sZ",
                 calendar_rfc3339(chronicle->first_ns).string,
                 calendar_rfc3339(chronicle->last_ns).string);
    else
        snprintf(times, sizeof times, "%.19sZ", calendar_rfc3339(chronicle->last_ns).string);
    columns -= add_text(drawing, text_from(times), columns);
    if (!drawing->has_hosts && columns > GAP) {
        add_spaces(drawing, GAP);
        add_text(drawing, first_host(chronicle), columns - GAP);
    }
    end_line(drawing);
}

/* A live trend grows from the right, and has its title there. */
static void add_titles(const struct drawing *drawing)
{
    const size_t *widths = drawing->widths;

    add_style(drawing, BOLD);
    add_spaces(drawing, widths[NAME] - add_text(drawing, text_from(titles[NAME]), widths[NAME]));
    for (enum column column = TREND; column < COLUMN_COUNT; column++) {
        if (widths[column] > 0)
            buffer_add_format(drawing->out, "%*s", (int)(GAP + widths[column]), titles[column]);
    }
    end_line(drawing);
}

/* From the lowest that it shows to the highest; a percentage, at least from 0 to 100. */
static void add_sparkline(const struct drawing *drawing, const struct chronicle_entry *entry)
{
    size_t count = drawing->widths[TREND];
    float values[TREND_MAX_COLUMNS];
    bool is_percentage = strcmp(entry->unit, "%") == 0;
    double low = is_percentage ? 0 : INFINITY;
    double high = is_percentage ? 100 : -INFINITY;

    chronicle_trace(drawing->picture->chronicle, entry, values, count);
    for (size_t i = 0; i < count; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    add_spaces(drawing, GAP);
    add_style(drawing, CYAN);
    for (size_t i = 0; i < count; i++) {
        double share = values[i] > low ? (values[i] - low) / (high - low) : 0;
        uint32_t level = (uint32_t)ceil(share * (LEVELS - 1));

        if (isnan(values[i]))
            buffer_add_byte(drawing->out, ' ');
        else if (drawing->picture->traits.has_blocks)
            buffer_add_character(drawing->out, LOWEST_BLOCK + level);
        else
            buffer_add_byte(drawing->out, "_.:-=+*#"[level]);
    }
    add_style(drawing, NORMAL);
}

static void add_row(const struct drawing *drawing, const struct chronicle_entry *entry)
{
    const size_t *widths = drawing->widths;

    add_spaces(drawing, widths[NAME] - fit_path(drawing->out, path_of(drawing, entry), widths[NAME],
                                                drawing->picture->traits.has_utf8));
    if (widths[TREND] > 0)
        add_sparkline(drawing, entry);
    for (enum column column = LAST; column < COLUMN_COUNT; column++) {
        if (widths[column] > 0)
            buffer_add_format(drawing->out, "%*s", (int)(GAP + widths[column]),
                              amount_of(entry, column).string);
    }
    end_line(drawing);
}

static void add_remark(const struct drawing *drawing)
{
    size_t hidden = drawing->row_count - drawing->rows;
    char remark[128];

    if (drawing->picture->chronicle->left_out > 0)
        snprintf(remark, sizeof remark, "%zu more do not fit, and series past %d are left out",
                 hidden, CHRONICLE_MAX_ENTRIES);
    else
        snprintf(remark, sizeof remark, "%zu more do not fit", hidden);
    add_note(drawing, remark);
}

void picture_add(struct buffer *out, const struct picture *picture)
{
    struct drawing drawing = {picture, out};

    choose_rows(&drawing);
    share_lines(&drawing);
    measure(&drawing);
    share_columns(&drawing);

    if (drawing.has_heading) {
        add_times_and_host(&drawing);
        add_titles(&drawing);
    }
    for (size_t row = 0, number = 0; row < drawing.rows; row++)
        add_row(&drawing, next_row(picture, row, &number));
    if (drawing.has_remark)
        add_remark(&drawing);
    for (size_t i = picture->note_count - drawing.notes; i < picture->note_count; i++)
        add_note(&drawing, picture->notes[i]);
}
