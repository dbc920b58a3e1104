#include "sinks/screen/fit.h"

#include "base/utf8.h"

enum { ELLIPSIS = 0x2026, ASCII_END = 0x80 };
enum part { HOST, OBJECT, INSTANCE, COUNTER, PART_COUNT };

struct glyph {
    char bytes[UTF8_MAX_SIZE];
    size_t size;
    size_t width;
};

/* Such a character would turn the numbers beside a name around. */
static bool steers_direction(uint32_t character)
{
    return (character >= 0x202A && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

static struct glyph next_glyph(struct text *rest, bool has_utf8)
{
    uint32_t character = utf8_next(rest);
    struct glyph glyph;

    if (utf8_is_control(character) || steers_direction(character) ||
        (!has_utf8 && character >= ASCII_END))
        character = '?';
    glyph.size = utf8_store(character, glyph.bytes);
    glyph.width = utf8_width((struct text){glyph.bytes, glyph.size});
    return glyph;
}

static size_t width_of(struct text text, bool has_utf8)
{
    size_t width = 0;

    while (text.size > 0)
        width += next_glyph(&text, has_utf8).width;
    return width;
}

/* Adds the characters that lie wholly between two of the text's columns. */
static size_t add_span(struct buffer *out, struct text text, size_t from, size_t to, bool has_utf8)
{
    size_t added = 0;

    for (size_t column = 0; text.size > 0;) {
        struct glyph glyph = next_glyph(&text, has_utf8);

        /* A combining mark goes with the character before it. */
        if (column >= from && column + glyph.width <= to && (glyph.width > 0 || added > 0)) {
            buffer_add(out, (struct text){glyph.bytes, glyph.size});
            added += glyph.width;
        }
        column += glyph.width;
    }
    return added;
}

size_t fit_text(struct buffer *out, struct text text, size_t columns, bool has_utf8)
{
    size_t width = width_of(text, has_utf8);

    if (width <= columns || columns == 0)
        return add_span(out, text, 0, columns, has_utf8);

    size_t head = add_span(out, text, 0, columns / 2, has_utf8);
    buffer_add_character(out, has_utf8 ? ELLIPSIS : '~');
    return head + 1 + add_span(out, text, width - (columns - head - 1), width, has_utf8);
}

static const struct {
    const char *before, *after;
    size_t weight; /* how readily it gives way */
} forms[PART_COUNT] = {
    [HOST] = {"\\\\", "", 4},
    [OBJECT] = {"\\", "", 7},
    [INSTANCE] = {"(", ")", 2},
    [COUNTER] = {"\\", "", 2},
};

struct parts {
    struct text texts[PART_COUNT];
    size_t widths[PART_COUNT];
    size_t total; /* with the punctuation */
};

static struct parts measure(struct path path, bool has_utf8)
{
    struct parts parts = {{path.host, path.object, path.instance, path.counter}};

    for (enum part i = HOST; i < PART_COUNT; i++) {
        parts.widths[i] = width_of(parts.texts[i], has_utf8);
        if (parts.texts[i].size > 0)
            parts.total +=
                text_from(forms[i].before).size + parts.widths[i] + text_from(forms[i].after).size;
    }
    return parts;
}

size_t fit_path_width(struct path path, bool has_utf8)
{
    return measure(path, has_utf8).total;
}

size_t fit_path(struct buffer *out, struct path path, size_t columns, bool has_utf8)
{
    struct parts parts = measure(path, has_utf8);

    for (; parts.total > columns; parts.total--) {
        enum part longest = HOST;

        for (enum part i = OBJECT; i < PART_COUNT; i++) {
            if (parts.widths[i] * forms[i].weight > parts.widths[longest] * forms[longest].weight)
                longest = i;
        }
        if (parts.widths[longest] <= 1)
            return fit_text(out, path.counter, columns, has_utf8);
        parts.widths[longest]--;
    }
    for (enum part i = HOST; i < PART_COUNT; i++) {
        if (parts.texts[i].size == 0)
            continue;
        buffer_add_string(out, forms[i].before);
        parts.total -= parts.widths[i] - fit_text(out, parts.texts[i], parts.widths[i], has_utf8);
        buffer_add_string(out, forms[i].after);
    }
    return parts.total;
}
