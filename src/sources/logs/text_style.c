#include "sources/logs/text_style.h"

#include "base/calendar.h"

enum { SHOWN_BYTES = 40 };

enum remark { REMARK_NO_ZONE, REMARK_OWN_ZONE, REMARK_BACKWARDS, REMARK_NO_SECONDS };

void text_style_init(struct text_style *style, const struct replay_options *options,
                     const char *name)
{
    *style = (struct text_style){options->date_order, .mark = options->decimal_mark,
                                 .options = options, .name = name, .last_ns = INT64_MIN};
}

void text_style_note_header(struct text_style *style)
{
    style->has_zone = false;
}

enum decimal_mark text_style_mark_for(struct text_style *style, struct text cell)
{
    enum decimal_mark own =
        style->options->decimal_mark == DECIMAL_UNKNOWN ? sheet_mark_of(cell) : DECIMAL_UNKNOWN;

    if (own == DECIMAL_UNKNOWN)
        return style->mark;
    style->has_both_marks |= style->mark != DECIMAL_UNKNOWN && style->mark != own;
    style->mark = style->has_both_marks ? DECIMAL_UNKNOWN : own;
    return own;
}

static bool is_settled(const struct text_style *style, enum text_doubt doubt)
{
    return doubt == DOUBT_MARK ? style->mark != DECIMAL_UNKNOWN
                               : style->date_order != DATE_ORDER_UNKNOWN;
}

static void examine(struct text_style *style, enum text_doubt doubt,
                    const struct text_header *header, struct text line)
{
    struct sheet_row row = {line, header->separator};
    size_t count = doubt == DOUBT_MARK ? header->needed_count : header->time_column + 1;
    struct sheet_cell cell;
    struct sheet_time time;

    for (size_t i = 0; i < count && !is_settled(style, doubt) && sheet_next_cell(&row, &cell);
         i++) {
        if (doubt == DOUBT_MARK && header->columns[i] < COLUMN_OTHER)
            style->mark = sheet_mark_of(cell.text);
        else if (doubt == DOUBT_DATE_ORDER && i == header->time_column &&
                 sheet_time_parse(cell.text, &time))
            style->date_order = sheet_time_order_of(&time);
    }
}

/* False if it stopped because no more of a pipe can be held. */
static bool look_ahead(struct text_style *style, enum text_doubt doubt,
                       const struct text_header *header, struct lines *lines, uint64_t max_bytes)
{
    uint64_t start = input_offset(lines->input);
    struct line line;

    lines_mark(lines);
    while (!is_settled(style, doubt) && input_offset(lines->input) - start < max_bytes &&
           input_has_room(lines->input) && lines_next(lines, &line))
        examine(style, doubt, header, line.text);

    bool has_room = input_has_room(lines->input);
    lines_rewind(lines);
    return has_room;
}

/* PerfMon writes the month first and a point, in every country. So does whoever parts cells with
 * commas, as far as the point goes. */
static bool is_as_perfmon_writes(enum text_doubt doubt, struct sheet_cell cell,
                                 const struct text_header *header)
{
    bool is_untouched = header->is_perfmons && cell.is_quoted && header->separator != ';';

    if (doubt == DOUBT_MARK)
        return (is_untouched || header->separator == ',') &&
               text_find(cell.text, ',') == cell.text.size;
    return is_untouched && cell.text.size == sizeof "MM/DD/YYYY HH:MM:SS.mmm" - 1 &&
           text_matches(cell.text, TEXT_OF("*/*/* *:*:*.*"));
}

bool text_style_settle(struct text_style *style, enum text_doubt doubt, struct sheet_cell cell,
                       const struct text_header *header, struct line line, struct lines *lines,
                       struct error *err)
{
    bool is_usual = is_as_perfmon_writes(doubt, cell, header);
    /* typeperf's output is not kept waiting for what is all but certain. */
    uint64_t usual_bytes = input_size(lines->input) > 0 ? TEXT_STYLE_USUAL_LOOK : 0;

    if (doubt == DOUBT_MARK)
        error_format(err,
                     "'%.*s' may have decimals or thousands, and no other number tells; give "
                     "--decimal point or --decimal comma",
                     TEXT_ARGS(text_head(cell.text, SHOWN_BYTES)));
    else
        error_format(err,
                     "'%.*s' may have the day or the month first, and no other date tells; give "
                     "--date-order dmy or --date-order mdy",
                     TEXT_ARGS(text_head(cell.text, SHOWN_BYTES)));
    examine(style, doubt, header, line.text);
    if (!look_ahead(style, doubt, header, lines, is_usual ? usual_bytes : UINT64_MAX))
        error_prefix(err, "within the limit of %d MB that a pipe is read ahead",
                     INPUT_MAX_MARKED >> 20);
    if (is_settled(style, doubt) || !is_usual)
        return is_settled(style, doubt);
    if (doubt == DOUBT_MARK) {
        style->mark = DECIMAL_POINT;
    } else {
        style->date_order = DATE_ORDER_MDY;
        style->is_order_assumed = true;
    }
    return true;
}

static void remark(struct text_style *style, enum remark which, int64_t time_ns)
{
    static const char *const texts[] = {
        [REMARK_NO_ZONE] = "it does not name its time zone, so its times are taken as UTC; "
                           "--timezone names another",
        [REMARK_OWN_ZONE] = "it is read with the offset in its header, which is not --timezone's",
        [REMARK_BACKWARDS] = "the time goes back, and the rows are taken as they come; if daylight "
                             "saving ended there, name the zone with --timezone",
        [REMARK_NO_SECONDS] = "its times have lost their seconds, so several rows share a minute",
    };

    if (style->said & 1U << which)
        return;
    style->said |= 1U << which;
    if (which == REMARK_BACKWARDS)
        log_say(style->options->log, LOG_LEVEL_WARNING, "%s: after %s %s", style->name,
                calendar_rfc3339(time_ns).string, texts[which]);
    else
        log_say(style->options->log, which == REMARK_OWN_ZONE ? LOG_LEVEL_INFO : LOG_LEVEL_WARNING,
                "%s: %s", style->name, texts[which]);
}

/* The header has the offset of the first row only. A zone that agrees with it knows the rest. */
static void choose_zone(struct text_style *style, const struct text_header *header,
                        int64_t local_ns)
{
    const struct zone *given = &style->options->zone;
    const struct zone own = {.offset_s = -60 * header->bias_minutes};
    int64_t time_ns = zone_moment(&own, local_ns, INT64_MIN);
    bool agrees = zone_offset_ns(given, time_ns) == local_ns - time_ns;

    style->zone = header->has_bias && !agrees ? own : *given;
    style->has_zone = true;
    if (header->has_bias && agrees && style->last_ns == INT64_MIN)
        style->last_ns = time_ns - 1;
    if (header->has_bias && !agrees && given->name)
        remark(style, REMARK_OWN_ZONE, time_ns);
    if (!header->has_bias && !given->name)
        remark(style, REMARK_NO_ZONE, time_ns);
}

int64_t text_style_moment(struct text_style *style, const struct text_header *header,
                          const struct sheet_time *time, int64_t local_ns)
{
    int64_t time_ns = local_ns;

    if (!time->has_offset && !style->has_zone)
        choose_zone(style, header, local_ns);
    if (!time->has_offset)
        time_ns = zone_moment(&style->zone, local_ns, style->last_ns + time->has_seconds);
    if (time_ns < style->last_ns)
        remark(style, REMARK_BACKWARDS, style->last_ns);
    if (time_ns == style->last_ns && !time->has_seconds)
        remark(style, REMARK_NO_SECONDS, time_ns);
    return style->last_ns = time_ns;
}
