/* PerfMon's CSV and TSV: a column for each series of the first round, and a row for each round. */
#include "sinks/print/layout.h"

#include "base/array.h"
#include "base/calendar.h"
#include "base/hash.h"
#include "base/number.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_WARNINGS = 20, MAX_NAME_BYTES = 64 << 10 };

struct sheet {
    struct map columns; /* by the hash of a path: a column belongs to a name, as in PerfMon */
    double *row;
    size_t row_capacity;
    struct map left_out; /* the instances that were warned of */
    struct buffer name;
};

static uint64_t hash_instance(struct path path)
{
    return hash_pair(hash_pair(hash_text(path.host), hash_text(path.object)),
                     hash_text(path.instance));
}

static uint64_t hash_path(struct path path)
{
    return hash_pair(hash_instance(path), hash_text(path.counter));
}

static const char *name_of(struct sheet *sheet, struct path path)
{
    sheet->name.limit = MAX_NAME_BYTES;
    buffer_truncate(&sheet->name, 0);
    path_add(&sheet->name, path, '_');
    return buffer_string(&sheet->name);
}

static void open_cell(struct page *page)
{
    page_spill(page);
    buffer_add_string(&page->text, page->options.format == PRINT_TSV ? "\t\"" : ",\"");
}

/* Every name starts with backslashes, so no spreadsheet takes one for a formula. */
static bool add_header(struct sheet *sheet, const struct round *round, struct page *page)
{
    if (!ARRAY_RESERVE(sheet->row, sheet->row_capacity, round->sample_count))
        return false;
    buffer_add_format(&page->text, "\"(PDH-%s 4.0) (Coordinated Universal Time)(0)\"",
                      page->options.format == PRINT_TSV ? "TSV" : "CSV");
    for (size_t i = 0; i < round->sample_count; i++) {
        struct path path = series_path(round->samples[i].series);

        if (map_get(&sheet->columns, hash_path(path), NULL))
            continue;
        if (!map_put(&sheet->columns, hash_path(path), (uint32_t)sheet->columns.count))
            return false;
        open_cell(page);
        for (const char *next = name_of(sheet, path); *next; next++) {
            if (*next == '"')
                buffer_add_byte(&page->text, '"');
            buffer_add_byte(&page->text, *next);
        }
        buffer_add_byte(&page->text, '"');
    }
    buffer_add_string(&page->text, "\r\n");
    return true;
}

static void warn_left_out(struct sheet *sheet, struct path path, struct log *log)
{
    if (sheet->left_out.count == MAX_WARNINGS ||
        map_get(&sheet->left_out, hash_instance(path), NULL) ||
        !map_put(&sheet->left_out, hash_instance(path), 0))
        return;
    path.host = (struct text){0};
    log_say(log, LOG_LEVEL_WARNING,
            "%s came after the first round, so it has no column; --format json has room for it%s",
            name_of(sheet, path),
            sheet->left_out.count == MAX_WARNINGS ? " (later ones are not named)" : "");
}

static void add_row(const struct sheet *sheet, int64_t time_ns, struct page *page)
{
    struct calendar_date date = calendar_date(time_ns);

    buffer_add_format(&page->text, "\"%02d/%02d/%04d %02d:%02d:%02d.%03d\"", date.month, date.day,
                      date.year, date.hour, date.minute, date.second, date.millisecond);
    for (size_t i = 0; i < sheet->columns.count; i++) {
        open_cell(page);
        if (isnan(sheet->row[i]))
            buffer_add_byte(&page->text, ' ');
        else
            number_add_exact(&page->text, sheet->row[i]);
        buffer_add_byte(&page->text, '"');
    }
    buffer_add_string(&page->text, "\r\n");
}

static void add_round(void *state, const struct round *round, struct page *page)
{
    struct sheet *sheet = state;

    if (sheet->columns.count == 0 && round->sample_count == 0)
        return;
    if (sheet->columns.count == 0 && !add_header(sheet, round, page)) {
        page->error = ENOMEM;
        return;
    }
    for (size_t i = 0; i < sheet->columns.count; i++)
        sheet->row[i] = NAN;
    for (size_t i = 0; i < round->sample_count; i++) {
        struct path path = series_path(round->samples[i].series);
        uint32_t column;

        if (map_get(&sheet->columns, hash_path(path), &column))
            sheet->row[column] = round->samples[i].value;
        else
            warn_left_out(sheet, path, page->log);
    }
    add_row(sheet, round->time_ns, page);
}

static void release(void *state)
{
    struct sheet *sheet = state;

    map_release(&sheet->columns);
    map_release(&sheet->left_out);
    buffer_release(&sheet->name);
    free(sheet->row);
}

const struct layout perfmon_layout = {sizeof(struct sheet), add_round, release};
