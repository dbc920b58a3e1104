#include "sources/logs/lines.h"

#include "base/charset.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "os/code_page.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static const struct form {
    uint32_t code_page;
    size_t unit_size;
    bool is_big_endian;
} forms[] = {
    [ENCODING_UTF8] = {CHARSET_UTF8, 1},
    [ENCODING_UTF16_LE] = {CHARSET_UTF16_LE, 2},
    [ENCODING_UTF16_BE] = {CHARSET_UTF16_BE, 2, true},
    [ENCODING_UTF32_LE] = {CHARSET_UTF32_LE, 4},
    [ENCODING_UTF32_BE] = {CHARSET_UTF32_BE, 4, true},
};

static bool is_unicode(uint32_t code_page)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (forms[i].code_page == code_page)
            return true;
    }
    return false;
}

bool lines_can_decode(uint32_t code_page)
{
    struct buffer nothing = {.limit = 1};
    bool is_known = is_unicode(code_page) || code_page == CHARSET_WESTERN ||
                    code_page_add(&nothing, TEXT_OF(""), code_page);

    buffer_release(&nothing);
    return is_known;
}

static enum encoding form_of(struct input *input)
{
    enum { TELLING_BYTES = 16 };

    return encoding_of_file(bytes_as_text(input_peek_all(input, TELLING_BYTES)));
}

void lines_peek(struct input *input, size_t size, struct buffer *start)
{
    enum encoding form = form_of(input);

    encoding_add(start, bytes_as_text(input_peek(input, size)), form);
}

/* The bytes know better than the user whether they are wide, and in which order. */
void lines_init(struct lines *lines, struct input *input, uint32_t code_page, struct log *log)
{
    *lines = (struct lines){input, log, form_of(input), code_page, code_page != 0};
    lines->decoded.limit = (size_t)3 * LINES_MAX_BYTES;
    if (is_unicode(code_page) || bytes_start_with(input_peek(input, 3), TEXT_OF(BYTE_ORDER_MARK)))
        lines->code_page = lines->is_given ? CHARSET_UTF8 : 0;
}

void lines_release(struct lines *lines)
{
    buffer_release(&lines->decoded);
}

/* The unit at the position if it is ASCII, and else some other byte. */
static uint8_t ascii_at(const struct form *form, struct bytes bytes, size_t at)
{
    size_t low = form->is_big_endian ? form->unit_size - 1 : 0;

    for (size_t i = 0; i < form->unit_size; i++) {
        if (i != low && bytes.data[at + i] != 0)
            return UINT8_MAX;
    }
    return bytes.data[at + low];
}

/* Moves *at to the next line end. If there is none, it stops after the last whole unit. */
static bool find_end(const struct form *form, struct bytes bytes, size_t *at)
{
    if (form->unit_size == 1) {
        struct text rest = text_skip(bytes_as_text(bytes), *at);

        *at += text_find(text_head(rest, text_find(rest, '\n')), '\r');
        return *at < bytes.size;
    }
    for (; *at + form->unit_size <= bytes.size; *at += form->unit_size) {
        uint8_t ascii = ascii_at(form, bytes, *at);

        if (ascii == '\n' || ascii == '\r')
            return true;
    }
    return false;
}

static void add_from_code_page(struct lines *lines, struct text bytes)
{
    if (lines->code_page == 0) {
        lines->code_page = charset_guess(bytes);
        if (!lines_can_decode(lines->code_page))
            lines->code_page = CHARSET_WESTERN;
        log_say(lines->log, LOG_LEVEL_INFO,
                "%s is not UTF-8, and looks like code page %u; if names come out wrong, give "
                "--encoding",
                input_name(lines->input), (unsigned)lines->code_page);
    }
    if (lines->code_page == CHARSET_WESTERN)
        encoding_add(&lines->decoded, bytes, ENCODING_WINDOWS_1252);
    else
        code_page_add(&lines->decoded, bytes, lines->code_page);
}

static struct text decode(struct lines *lines, struct text bytes)
{
    bool is_wide = lines->form != ENCODING_UTF8;
    bool may_be_utf8 = !lines->is_given || lines->code_page == CHARSET_UTF8;

    buffer_truncate(&lines->decoded, 0);
    if (!is_wide && (may_be_utf8 ? utf8_is_valid(bytes) : utf8_is_ascii(bytes)))
        return bytes;
    if (is_wide || lines->code_page == CHARSET_UTF8)
        encoding_add(&lines->decoded, bytes, lines->form);
    else
        add_from_code_page(lines, bytes);
    return buffer_text(&lines->decoded);
}

static void skip_feed_after_return(struct lines *lines, const struct form *form)
{
    struct bytes next = input_peek(lines->input, form->unit_size);

    if (lines->place.is_after_return && next.size == form->unit_size &&
        ascii_at(form, next, 0) == '\n')
        input_skip(lines->input, next.size);
    lines->place.is_after_return &= next.size < form->unit_size;
}

static bool has_given_up(const struct lines *lines)
{
    return lines->place.skipped > LINES_MAX_SKIPPED && input_is_pipe(lines->input);
}

bool lines_next(struct lines *lines, struct line *line)
{
    const struct form *form = &forms[lines->form];
    struct bytes held;
    size_t size = 0;

    if (has_given_up(lines))
        return false;
    skip_feed_after_return(lines, form);
    *line =
        (struct line){.number = lines->place.number + 1, .is_too_long = lines->place.skipped > 0};
    do {
        if (size > LINES_MAX_BYTES || line->is_too_long) {
            input_skip(lines->input, size);
            lines->place.skipped += size;
            line->is_too_long = true;
            size = 0;
        }
        if ((line->is_endless = has_given_up(lines)))
            return true;
        held = input_peek_all(lines->input, size + form->unit_size);
    } while (held.size >= size + form->unit_size && !(line->has_end = find_end(form, held, &size)));
    if ((held.size == 0 && !line->is_too_long) || (!line->has_end && input_is_idle(lines->input)))
        return false;

    lines->place =
        (struct lines_place){line->number, line->has_end && ascii_at(form, held, size) == '\r'};
    input_skip(lines->input, line->has_end ? size + form->unit_size : held.size);
    line->is_too_long |= size > LINES_MAX_BYTES;
    if (!line->is_too_long)
        line->text = decode(lines, bytes_as_text(bytes_head(held, size)));
    if (line->is_too_long || lines->decoded.failed)
        *line = (struct line){{0}, line->number, line->has_end, true};
    /* Where files were joined, any line can start with one. */
    text_strip_prefix(&line->text, BYTE_ORDER_MARK);
    return true;
}

bool lines_check(struct line line, struct error *err)
{
    if (line.is_endless)
        return error_set(err, "the line has no end within the limit of %s, so the rest is not read",
                         quantity_size(LINES_MAX_SKIPPED).string);
    return !line.is_too_long || error_set(err, "the line is longer than the limit of %s",
                                          quantity_size(LINES_MAX_BYTES).string);
}

void lines_mark(struct lines *lines)
{
    lines->mark = lines->place;
    input_mark(lines->input);
}

void lines_rewind(struct lines *lines)
{
    lines->place = lines->mark;
    input_rewind(lines->input);
}
