/* Replays PerfMon's CSV and TSV, and what typeperf and spreadsheets make of them. */
#include "base/decimal.h"
#include "sources/logs/log_kind.h"
#include "sources/logs/text_style.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_CELL_LINES = 100, SHOWN_BYTES = 40 };

struct text_log {
    const struct replay_options *options;
    struct input *input;
    struct lines lines;
    struct buffer kept; /* the row, when it must outlast the next line */
    struct text_header header;
    struct text_style style;
    struct grid *grid;
    uint64_t rows;       /* under this header */
    uint64_t prose_line; /* words among the rows, which are fine only if no row follows */
};

enum verdict {
    ROW_WHOLE,
    ROW_SKIPPED, /* nothing is lost */
    ROW_DAMAGED,
    ROW_FATAL,
    ROW_DOUBTFUL,   /* it can be read once the style is settled */
    ROW_UNFINISHED, /* a note goes on in the next line */
};

/* One try at a row. */
struct row {
    struct line line;
    int64_t time_ns;
    enum text_doubt doubt;
    struct sheet_cell doubtful;
    size_t bad_cells;
    struct error cause; /* of the first bad cell, or of the verdict */
};

enum header_search text_log_find_header(struct input *input)
{
    struct buffer start = {.limit = (size_t)4 * TEXT_LOG_MAX_TITLE_BYTES};
    bool is_log = false;
    bool is_text = true;

    for (size_t size = 64; is_text && !is_log && size <= TEXT_LOG_MAX_TITLE_BYTES; size *= 2) {
        buffer_truncate(&start, 0);
        lines_peek(input, size, &start);

        struct text rest = buffer_text(&start);
        struct text line;
        is_log = text_matches(text_head(rest, 8), TEXT_OF("\"(PDH-*"));
        while (is_text && !is_log && text_next_part(&rest, '\n', &line)) {
            is_text = text_find(line, '\0') == line.size;
            for (struct text part; is_text && !is_log && text_next_part(&line, '\r', &part);)
                is_log = text_header_separator(part) != 0;
        }
    }
    buffer_release(&start);
    if (is_log)
        return HEADER_FOUND;
    return is_text && input_peek(input, TEXT_LOG_MAX_TITLE_BYTES).size == TEXT_LOG_MAX_TITLE_BYTES
               ? HEADER_OUT_OF_REACH
               : HEADER_NONE;
}

static bool is_at(struct input *input)
{
    return text_log_find_header(input) == HEADER_FOUND;
}

static void close_log(void *reader)
{
    struct text_log *log = reader;

    lines_release(&log->lines);
    buffer_release(&log->kept);
    text_header_release(&log->header);
    grid_free(log->grid);
    free(log);
}

static void *open_log(struct input *input, const struct replay_options *options, struct error *err)
{
    struct text_log *log = calloc(1, sizeof *log);

    if (!log || !(log->grid = grid_new())) {
        free(log);
        error_no_memory(err);
        return NULL;
    }
    log->options = options;
    log->input = input;
    log->kept.limit = (size_t)3 * LINES_MAX_BYTES;
    lines_init(&log->lines, input, options->code_page, options->log);
    text_style_init(&log->style, options, input_name(input));
    return log;
}

static void keep(struct text_log *log, struct line *line)
{
    if (line->text.data == log->kept.data)
        return;
    buffer_truncate(&log->kept, 0);
    buffer_add(&log->kept, line->text);
    line->text = buffer_text(&log->kept);
}

/* For a line end within quotes. Past a limit, that becomes the row's cause. */
static bool join_next_line(struct text_log *log, struct row *row)
{
    struct line *line = &row->line;
    struct line next;

    keep(log, line);
    if (!lines_next(&log->lines, &next))
        return false;
    buffer_add_byte(&log->kept, '\n');
    buffer_add(&log->kept, next.text);
    line->text = buffer_text(&log->kept);
    line->has_end = next.has_end;
    if (next.number - line->number >= MAX_CELL_LINES)
        return error_set(&row->cause, "a quote stays open for more than the limit of %d lines",
                         MAX_CELL_LINES);
    return lines_check((struct line){.is_too_long = log->kept.failed}, &row->cause);
}

static bool ends_within_quotes(struct text line, char separator)
{
    struct sheet_row row = {line, separator};
    struct sheet_cell cell = {0};

    while (sheet_next_cell(&row, &cell))
        continue;
    return cell.is_open;
}

/* Logs that were joined have a header each. */
static enum verdict read_header(struct text_log *log, struct row *row, char separator)
{
    while (ends_within_quotes(row->line.text, separator)) {
        error_format(&row->cause, "a quote in the header is never closed");
        if (!join_next_line(log, row))
            return ROW_FATAL;
    }
    log->rows = log->prose_line = 0;
    text_style_note_header(&log->style);
    return text_header_read(&log->header, row->line.text, separator, log->grid, &row->cause)
               ? ROW_SKIPPED
               : ROW_FATAL;
}

static bool has_number(struct text line, char separator)
{
    struct sheet_row row = {line, separator};
    double value;

    for (struct sheet_cell cell; sheet_next_cell(&row, &cell);) {
        if (decimal_read(cell.text, '.', &value) > 0 || cell.is_open)
            return true;
    }
    return false;
}

static bool is_empty(struct text line, char separator)
{
    const struct text end_of_file = TEXT_OF("\x1A");
    struct sheet_row row = {line, separator};

    for (struct sheet_cell cell; sheet_next_cell(&row, &cell);) {
        if (cell.is_open || (cell.text.size > 0 && !text_equal(cell.text, end_of_file)))
            return false;
    }
    return true;
}

/* typeperf ends with a sentence or two, in the machine's language. */
static enum verdict judge_timeless(struct text_log *log, struct row *row, struct text time)
{
    struct text line = row->line.text;
    char separator = text_header_separator(line);

    if (separator)
        return read_header(log, row, separator);
    if (log->header.column_count == 0 || is_empty(line, log->header.separator) ||
        line.data[0] == '#')
        return ROW_SKIPPED;
    if (text_find(line, '\0') == line.size && !has_number(line, log->header.separator)) {
        if (log->rows > 0 && log->prose_line == 0)
            log->prose_line = row->line.number;
        return ROW_SKIPPED;
    }
    if (log->rows == 0 && text_find(time, ':') <= 2 && text_find(time, ':') < time.size) {
        error_format(&row->cause,
                     "the time '%.*s' has no date, as when Excel saves it unformatted; give the "
                     "column the format yyyy-mm-dd hh:mm:ss.000 and save it again",
                     TEXT_ARGS(text_head(time, SHOWN_BYTES)));
        return ROW_FATAL;
    }
    error_format(&row->cause, "expected a time such as 11/26/2016 13:46:30.874, found '%.*s'",
                 TEXT_ARGS(text_head(time, SHOWN_BYTES)));
    return ROW_DAMAGED;
}

static enum verdict doubt(struct row *row, enum text_doubt doubt, struct sheet_cell cell)
{
    row->doubt = doubt;
    row->doubtful = cell;
    return ROW_DOUBTFUL;
}

static enum verdict read_time(struct text_log *log, struct row *row, struct sheet_time *time)
{
    struct sheet_row cells = {row->line.text, log->header.separator};
    struct sheet_cell cell = {0};
    enum date_order order = log->style.date_order;
    int64_t ignored;

    for (size_t i = 0; log->header.column_count > 0 && i <= log->header.time_column; i++)
        cell = sheet_next_cell(&cells, &cell) ? cell : (struct sheet_cell){0};
    if (!sheet_time_parse(cell.text, time))
        return judge_timeless(log, row, cell.text);
    if (sheet_time_count(time, order, &row->time_ns))
        return ROW_WHOLE;

    bool is_dmy = sheet_time_count(time, DATE_ORDER_DMY, &ignored);
    if (order == DATE_ORDER_UNKNOWN && (is_dmy || sheet_time_count(time, DATE_ORDER_MDY, &ignored)))
        return doubt(row, DOUBT_DATE_ORDER, cell);
    if (log->style.is_order_assumed && is_dmy) {
        error_format(&row->cause, "'%.*s' has the day first, unlike PerfMon; give --date-order dmy",
                     TEXT_ARGS(text_head(cell.text, SHOWN_BYTES)));
        if (input_size(log->input) > 0)
            error_prefix(&row->cause, "past the limit of %d MB that such a file is read ahead",
                         TEXT_STYLE_USUAL_LOOK >> 20);
        return ROW_FATAL;
    }
    error_format(&row->cause, "'%.*s' is no date%s", TEXT_ARGS(text_head(cell.text, SHOWN_BYTES)),
                 order == DATE_ORDER_UNKNOWN ? ""
                                             : " in the order of the others, or of --date-order");
    return ROW_DAMAGED;
}

static enum verdict read_value(struct text_log *log, struct row *row, size_t column,
                               struct sheet_cell cell)
{
    enum decimal_mark mark = text_style_mark_for(&log->style, cell.text);
    double value;

    if (sheet_read_number(cell.text, mark, &value)) {
        grid_set(log->grid, log->header.columns[column], value);
        return ROW_WHOLE;
    }

    bool needs_mark =
        mark == DECIMAL_UNKNOWN && (sheet_read_number(cell.text, DECIMAL_POINT, &value) ||
                                    sheet_read_number(cell.text, DECIMAL_COMMA, &value));
    if (needs_mark && !log->style.has_both_marks)
        return doubt(row, DOUBT_MARK, cell);
    if (row->bad_cells++ == 0)
        error_format(&row->cause, "column %zu: expected a number%s, found '%.*s'", column + 1,
                     needs_mark ? " that can be read in one way, since the log has both marks" : "",
                     TEXT_ARGS(text_head(cell.text, SHOWN_BYTES)));
    grid_set(log->grid, log->header.columns[column], NAN);
    return ROW_WHOLE;
}

static enum verdict read_cell(struct text_log *log, struct row *row, size_t column,
                              struct sheet_cell cell)
{
    uint32_t *role = column < log->header.column_count ? &log->header.columns[column] : NULL;

    if (cell.is_open) {
        error_format(&row->cause, "the row is cut short");
        return role && *role >= COLUMN_OTHER && *role != COLUMN_TIME ? ROW_UNFINISHED : ROW_DAMAGED;
    }
    if (role && *role < COLUMN_OTHER)
        return read_value(log, row, column, cell);
    if (!role && cell.text.size > 0) {
        error_format(&row->cause, "the row has more cells than the header's %zu",
                     log->header.column_count);
        return ROW_DAMAGED;
    }
    if (role && (*role == COLUMN_OTHER || *role == COLUMN_LONG) && cell.text.size > 0) {
        log_say(log->options->log, LOG_LEVEL_WARNING,
                "%s: column %zu is left out, since its heading is %s", input_name(log->input),
                column + 1,
                *role == COLUMN_LONG ? "longer than the limit of 2048 bytes" : "no counter path");
        *role = COLUMN_OTHER_NAMED;
    }
    return ROW_WHOLE;
}

/* A spreadsheet may leave out the empty cells at a row's end. PerfMon never does. */
static enum verdict judge_end(struct text_log *log, struct row *row, size_t count, bool is_quoted)
{
    const struct text_header *header = &log->header;
    struct text line = row->line.text;
    bool is_cut = is_quoted || !row->line.has_end;

    if (is_quoted && !row->line.has_end && line.data[line.size - 1] == header->separator)
        count--;
    if (is_cut && count < header->needed_count) {
        error_format(&row->cause, "the row is cut short: it has %zu cells of %zu", count,
                     header->needed_count);
        return ROW_DAMAGED;
    }
    for (; count < header->needed_count; count++) {
        if (header->columns[count] < COLUMN_OTHER)
            grid_set(log->grid, header->columns[count], NAN);
    }
    return ROW_WHOLE;
}

static enum verdict read_cells(struct text_log *log, struct row *row)
{
    const struct text_header *header = &log->header;
    struct sheet_row cells = {row->line.text, header->separator};
    enum verdict verdict = ROW_WHOLE;
    size_t column = 0;

    for (; verdict == ROW_WHOLE && !cells.has_ended; column++) {
        struct sheet_cell cell;
        double value;

        if (column < header->column_count && header->columns[column] < COLUMN_OTHER &&
            sheet_next_plain_number(&cells, log->style.mark, &value))
            grid_set(log->grid, header->columns[column], value);
        else if (sheet_next_cell(&cells, &cell))
            verdict = read_cell(log, row, column, cell);
    }
    return verdict != ROW_WHOLE ? verdict
                                : judge_end(log, row, column, row->line.text.data[0] == '"');
}

static enum verdict read_row(struct text_log *log, struct row *row)
{
    struct sheet_time time;
    enum verdict verdict;

    do {
        grid_forget(log->grid);
        row->bad_cells = 0;
        if ((verdict = read_time(log, row, &time)) == ROW_WHOLE)
            verdict = read_cells(log, row);
        if (verdict == ROW_UNFINISHED && !join_next_line(log, row))
            verdict = ROW_DAMAGED;
        if (verdict == ROW_DOUBTFUL) {
            struct line line = row->line;

            keep(log, &row->line);
            if (!text_style_settle(&log->style, row->doubt, row->doubtful, &log->header, line,
                                   &log->lines, &row->cause))
                verdict = ROW_FATAL;
        }
    } while (verdict == ROW_DOUBTFUL || verdict == ROW_UNFINISHED);
    if (verdict == ROW_WHOLE)
        row->time_ns = text_style_moment(&log->style, &log->header, &time, row->time_ns);
    return verdict;
}

static void report(const struct text_log *log, struct reading *reading, uint64_t line,
                   const struct error *cause)
{
    reading_problem(reading, cause, "%s:%" PRIu64, input_name(log->input), line);
}

static enum replay_step next_moment(void *reader, struct reading *reading, struct error *err)
{
    struct text_log *log = reader;
    struct row row;

    while (lines_next(&log->lines, &row.line)) {
        enum verdict verdict =
            lines_check(row.line, &row.cause) ? read_row(log, &row) : ROW_DAMAGED;

        if (verdict == ROW_FATAL || (verdict == ROW_DAMAGED && log->header.column_count == 0)) {
            error_format(err, "%s:%" PRIu64 ": %s", input_name(log->input), row.line.number,
                         row.cause.message);
            return REPLAY_FAILED;
        }
        if (verdict == ROW_DAMAGED || (verdict == ROW_WHOLE && row.bad_cells > 0))
            report(log, reading, row.line.number, &row.cause);
        if (verdict != ROW_WHOLE)
            continue;
        if (log->prose_line > 0)
            report(log, reading, log->prose_line, &(struct error){"expected a row, found words"});
        log->prose_line = 0;
        log->rows++;
        if (row.time_ns < log->options->since_ns)
            continue;
        reading_set_time(reading, row.time_ns);
        grid_hand_over(log->grid, reading);
        return REPLAY_MOMENT;
    }
    if (log->header.column_count > 0)
        return REPLAY_END;
    error_format(err, "%s: its header names no counter", input_name(log->input));
    return REPLAY_FAILED;
}

const struct log_kind text_log_kind = {
    .name = "a PerfMon text log",
    .is_at = is_at,
    .open = open_log,
    .next = next_moment,
    .close = close_log,
};
