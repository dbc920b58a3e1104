/* PerfMon's CSV and TSV: a column for each series, and a row for each round. A stream has the
 * columns of its first round. A file gains them as they come, and is written again at the end if
 * its header and its early rows lack some. */
#include "sinks/print/layout.h"

#include "base/array.h"
#include "base/calendar.h"
#include "base/number.h"
#include "model/tracker.h"
#include "os/signals.h"
#include "sinks/warned.h"

#include <stdlib.h>

#define NO_COLUMN UINT32_MAX

enum {
    MAX_NAME_BYTES = 64 << 10,
    MAX_HEADER_BYTES = 256 << 20,
    PIECE_BYTES = 16 << 10,
};

struct slot {
    uint64_t serial;
    uint32_t column;
};

struct column {
    double value; /* in this round */
    bool has_all_digits;
};

struct sheet {
    struct map by_path; /* a column belongs to a name, as in PerfMon; its count is theirs */
    struct column *columns;
    size_t column_capacity;
    struct slot *slots;
    size_t slot_capacity;
    struct buffer header;       /* without its line end */
    size_t written_header_size; /* likewise; 0 before the first row */
    int64_t offset_ns;          /* of the zone, at the first row */
    bool has_other_offset;
    struct warned warned;
    struct buffer name;
};

static char separator_of(const struct page *page)
{
    return page->options.format == PRINT_TSV ? '\t' : ',';
}

static const char *name_of(struct sheet *sheet, struct path path)
{
    sheet->name.limit = MAX_NAME_BYTES;
    buffer_truncate(&sheet->name, 0);
    path_add(&sheet->name, path, '_');
    return buffer_string(&sheet->name);
}

static void open_cell(struct buffer *text, const struct page *page)
{
    buffer_add_byte(text, separator_of(page));
    buffer_add_byte(text, '"');
}

static void start_header(struct sheet *sheet, int64_t time_ns, const struct page *page)
{
    const struct zone *zone = &page->options.zone;

    sheet->offset_ns = zone_offset_ns(zone, time_ns);
    sheet->header.limit = MAX_HEADER_BYTES;
    buffer_add_format(&sheet->header, "\"(PDH-%s 4.0) (%s)(%d)\"",
                      page->options.format == PRINT_TSV ? "TSV" : "CSV",
                      zone->has_rules || zone->offset_s != 0 ? zone->name
                                                             : "Coordinated Universal Time",
                      (int)(-sheet->offset_ns / NS_PER_SECOND / 60));
}

/* Every name starts with a backslash, so no spreadsheet takes one for a formula. In a file, what
 * was cooked here has PerfMon's 17 digits, so that it compares with relog's as text. */
static bool add_column(struct sheet *sheet, const struct series *series, const struct page *page)
{
    struct path path = series_path(series);
    size_t count = sheet->by_path.count;

    if (count == TRACKER_MAX_SERIES ||
        !ARRAY_RESERVE(sheet->columns, sheet->column_capacity, count + 1) ||
        !map_put(&sheet->by_path, path_hash(path), (uint32_t)count))
        return false;
    sheet->columns[count] =
        (struct column){NAN, page->file && series->counter->type != COUNTER_REAL};
    open_cell(&sheet->header, page);
    for (const char *next = name_of(sheet, path); *next; next++) {
        if (*next == '"')
            buffer_add_byte(&sheet->header, '"');
        buffer_add_byte(&sheet->header, *next);
    }
    buffer_add_byte(&sheet->header, '"');
    return !sheet->header.failed;
}

static void warn_left_out(struct sheet *sheet, struct path path, struct log *log)
{
    /* An object without instances comes whole, and so gets one warning too. */
    if (!warned_add(&sheet->warned, (struct path){path.host, path.object, path.instance}))
        return;
    log_say(log, LOG_LEVEL_WARNING,
            "%s came after the first round, so it has no column; --format json has room for it, "
            "as has `tacho convert`%s",
            name_of(sheet, path), warned_ending(&sheet->warned));
}

static bool take_sample(struct sheet *sheet, const struct sample *sample, struct page *page)
{
    const struct series *series = sample->series;

    if (!ARRAY_RESERVE(sheet->slots, sheet->slot_capacity, (size_t)series->slot + 1))
        return false;

    struct slot *slot = &sheet->slots[series->slot];
    if (slot->serial != series->serial) {
        *slot = (struct slot){series->serial, (uint32_t)sheet->by_path.count};

        bool has_column = map_get(&sheet->by_path, path_hash(series_path(series)), &slot->column);
        if (!has_column && !page->file && sheet->written_header_size > 0) {
            warn_left_out(sheet, series_path(series), page->log);
            slot->column = NO_COLUMN;
        } else if (!has_column && !add_column(sheet, series, page)) {
            return false;
        }
    }
    if (slot->column != NO_COLUMN && sample_has_value(sample))
        sheet->columns[slot->column].value = sample->value;
    return true;
}

static void add_header(struct sheet *sheet, struct page *page)
{
    for (struct text rest = buffer_text(&sheet->header); rest.size > 0;
         rest = text_skip(rest, PIECE_BYTES)) {
        buffer_add(&page->text, text_head(rest, PIECE_BYTES));
        page_spill(page);
    }
    buffer_add_string(&page->text, "\r\n");
    sheet->written_header_size = sheet->header.size;
}

static void add_time(struct sheet *sheet, int64_t time_ns, struct page *page)
{
    const struct zone *zone = &page->options.zone;
    int64_t offset_ns = zone_offset_ns(zone, time_ns);
    struct calendar_date date = calendar_date(time_ns + offset_ns);

    if (offset_ns != sheet->offset_ns && !sheet->has_other_offset)
        log_say(page->log, LOG_LEVEL_WARNING,
                "the clocks have changed by %s, and the header has room for one offset; to read "
                "this back, give --timezone %s again",
                calendar_rfc3339(time_ns).string, zone->name);
    sheet->has_other_offset |= offset_ns != sheet->offset_ns;
    buffer_add_format(&page->text, "\"%02d/%02d/%04d %02d:%02d:%02d.%03d\"", date.month, date.day,
                      date.year, date.hour, date.minute, date.second, date.millisecond);
}

static void add_cell(struct column column, struct page *page)
{
    page_spill(page);
    open_cell(&page->text, page);
    if (isnan(column.value))
        buffer_add_byte(&page->text, ' ');
    else if (column.has_all_digits)
        number_add_in_full(&page->text, column.value);
    else
        number_add_exact(&page->text, column.value);
    buffer_add_byte(&page->text, '"');
}

static void add_round(void *state, const struct round *round, struct page *page)
{
    struct sheet *sheet = state;
    bool is_first = sheet->written_header_size == 0;

    if (is_first && round->sample_count == 0)
        return;
    if (is_first)
        start_header(sheet, round->time_ns, page);
    for (size_t i = 0; i < round->sample_count; i++) {
        if (!take_sample(sheet, &round->samples[i], page)) {
            page_fail(page, &(struct error){"there is no room for more than the limit of 1000000 "
                                            "columns, or the limit of 256 MB of their names"});
            return;
        }
    }
    if (is_first)
        add_header(sheet, page);
    add_time(sheet, round->time_ns, page);
    for (size_t i = 0; i < sheet->by_path.count; i++) {
        add_cell(sheet->columns[i], page);
        sheet->columns[i].value = NAN;
    }
    buffer_add_string(&page->text, "\r\n");
}

/* A row holds only a time and numbers, so each separator in it starts a cell. */
static void pad_rows(const struct sheet *sheet, struct text rest, size_t *cells, struct page *page)
{
    while (rest.size > 0) {
        struct text part = text_head(rest, text_find(rest, '\r'));

        for (size_t i = 0; i < part.size; i++)
            *cells += part.data[i] == separator_of(page);
        buffer_add(&page->text, part);
        page_spill(page);
        if (part.size == rest.size)
            return;
        for (; *cells < sheet->by_path.count; ++*cells)
            add_cell((struct column){NAN}, page);
        buffer_add_byte(&page->text, '\r');
        *cells = 0;
        rest = text_skip(rest, part.size + 1);
    }
}

static bool copy_padded(struct sheet *sheet, struct new_file *narrow, struct page *page,
                        struct error *err)
{
    uint64_t offset = sheet->written_header_size + sizeof "\r\n" - 1;
    char piece[PIECE_BYTES];
    size_t cells = 0;

    add_header(sheet, page);
    for (size_t size = sizeof piece; size > 0 && !page->has_failed; offset += size) {
        size = sizeof piece;
        if (signals_stop_is_requested())
            return error_set(err, "stopped, so %s is not written", page->options.path);
        if (!new_file_read(narrow, offset, piece, &size, err))
            return false;
        pad_rows(sheet, (struct text){piece, size}, &cells, page);
    }
    return true;
}

static void finish(void *state, struct page *page)
{
    struct sheet *sheet = state;
    struct new_file *narrow = page->file;
    struct error err;

    if (sheet->written_header_size == sheet->header.size)
        return;
    page->file = new_file_open(page->options.path, page->options.may_replace, &err);
    if (!page->file || !copy_padded(sheet, narrow, page, &err))
        page_fail(page, &err);
    new_file_close(narrow);
}

static void release(void *state)
{
    struct sheet *sheet = state;

    map_release(&sheet->by_path);
    warned_release(&sheet->warned);
    buffer_release(&sheet->header);
    buffer_release(&sheet->name);
    free(sheet->columns);
    free(sheet->slots);
}

const struct layout perfmon_layout = {sizeof(struct sheet), add_round, release, finish};
