#include "base/encoding.h"

#include "base/quantity.h"
#include "base/utf8.h"

enum {
    HIGH_SURROGATES = 0xD800,
    LOW_SURROGATES = 0xDC00,
    SURROGATE_BITS = 10,
    BYTE_ORDER_MARK = 0xFEFF,
    DOS_END_OF_FILE = 0x1A,
};

/* UTF-32 comes first, since its little-endian mark starts like that of UTF-16. */
static const struct wide_form {
    enum encoding encoding;
    size_t unit_size;
    bool is_big_endian;
} wide_forms[] = {
    {ENCODING_UTF32_LE, 4, false},
    {ENCODING_UTF32_BE, 4, true},
    {ENCODING_UTF16_LE, 2, false},
    {ENCODING_UTF16_BE, 2, true},
};

/* NULL for an encoding whose unit is the byte. */
static const struct wide_form *wide_form_of(enum encoding encoding)
{
    for (size_t i = 0; i < COUNT_OF(wide_forms); i++) {
        if (wide_forms[i].encoding == encoding)
            return &wide_forms[i];
    }
    return NULL;
}

static uint32_t next_unit(struct text *rest, const struct wide_form *form)
{
    struct text bytes = text_head(*rest, form->unit_size);
    uint32_t unit = 0;

    *rest = text_skip(*rest, bytes.size);
    if (bytes.size < form->unit_size)
        return UTF8_REPLACEMENT;
    for (size_t i = 0; i < bytes.size; i++)
        unit = unit << 8 | (uint8_t)bytes.data[form->is_big_endian ? i : bytes.size - 1 - i];
    return unit;
}

/* A surrogate without its partner comes out as it is, for utf8_store to replace. */
static uint32_t next_wide(struct text *rest, const struct wide_form *form)
{
    uint32_t unit = next_unit(rest, form);
    uint32_t high = unit - HIGH_SURROGATES;

    if (form->unit_size != 2 || high >> SURROGATE_BITS != 0)
        return unit;

    struct text after = *rest;
    uint32_t low = next_unit(&after, form) - LOW_SURROGATES;
    if (low >> SURROGATE_BITS != 0)
        return unit;
    *rest = after;
    return 0x10000 + (high << SURROGATE_BITS | low);
}

static uint32_t next_windows_1252(struct text *rest)
{
    /* Bytes 0x80 to 0x9F; the others are as in Unicode. */
    static const uint16_t punctuation[] = {
        0x20AC, 0xFFFD, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xFFFD, 0x017D, 0xFFFD, 0xFFFD, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0xFFFD, 0x017E, 0x0178,
    };
    uint8_t byte = (uint8_t)rest->data[0];

    *rest = text_skip(*rest, 1);
    return byte >= 0x80 && byte < 0xA0 ? punctuation[byte - 0x80] : byte;
}

void encoding_add(struct buffer *utf8, struct text bytes, enum encoding encoding)
{
    const struct wide_form *form = wide_form_of(encoding);

    while (bytes.size > 0 && !utf8->failed)
        buffer_add_character(utf8, form                        ? next_wide(&bytes, form)
                                   : encoding == ENCODING_UTF8 ? utf8_next(&bytes)
                                                               : next_windows_1252(&bytes));
}

/* Byte by byte, because files that were pasted together mix the two. */
static uint32_t next_narrow(struct text *rest)
{
    struct text after = *rest;
    uint32_t character = utf8_next(&after);

    if (character == UTF8_REPLACEMENT && after.size == rest->size - 1)
        return next_windows_1252(rest);
    *rest = after;
    return character;
}

/* Read in the right form, text starts with its mark or has a fair share of ASCII. */
static bool has_form(struct text bytes, const struct wide_form *form)
{
    enum { SAMPLE_BYTES = 1024 };
    struct text rest = text_head(bytes, SAMPLE_BYTES);
    size_t units = 0;
    size_t ascii = 0;

    for (; rest.size > 0; units++) {
        uint32_t unit = next_unit(&rest, form);

        if (units == 0 && unit == BYTE_ORDER_MARK)
            return true;
        ascii += unit > 0 && unit < 0x80;
    }
    return ascii * 3 > units;
}

static const struct wide_form *find_wide_form(struct text bytes)
{
    for (size_t i = 0; i < COUNT_OF(wide_forms); i++) {
        if (has_form(bytes, &wide_forms[i]))
            return &wide_forms[i];
    }
    return NULL;
}

enum encoding encoding_of_file(struct text start)
{
    const struct wide_form *form = find_wide_form(start);

    return form ? form->encoding : ENCODING_UTF8;
}

const char *encoding_binary_kind(struct text bytes)
{
    static const struct {
        const char *magic;
        const char *name;
    } kinds[] = {
        {"PK\x03\x04", "a ZIP archive or an Office document"},
        {"\xD0\xCF\x11\xE0", "an Office document"},
        {"{\\rtf", "a rich text document"},
        {"%PDF-", "a PDF document"},
        {"\x1F\x8B", "a gzip archive"},
        {"MZ\x90", "a Windows program"},
        {"\177ELF", "a Linux program"},
        {"SQLite format 3", "an SQLite database"},
    };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_strip_prefix(&bytes, kinds[i].magic))
            return kinds[i].name;
    }
    return NULL;
}

bool encoding_add_file(struct buffer *utf8, struct text bytes, struct error *err)
{
    const struct wide_form *form = find_wide_form(bytes);
    const char *kind = encoding_binary_kind(bytes);
    uint32_t previous = '\n';
    unsigned line = 1;

    if (kind)
        return error_set(err, "it is %s, not plain text", kind);
    while (bytes.size > 0 && !utf8->failed) {
        uint32_t character = form ? next_wide(&bytes, form) : next_narrow(&bytes);

        /* Where files were joined, any line can start with a mark. */
        if ((character == BYTE_ORDER_MARK && previous == '\n') ||
            (character == DOS_END_OF_FILE && bytes.size == 0))
            continue;
        if (character < '\t' || (character > '\r' && character < ' '))
            return error_set(err, "it is not text: line %u has the control character 0x%02X", line,
                             (unsigned)character);
        if (character != '\n' || previous != '\r') {
            buffer_add_character(utf8, character == '\r' ? '\n' : character);
            line += character == '\r' || character == '\n';
        }
        previous = character;
    }
    if (utf8->failed)
        return error_set(err, "as UTF-8 it does not fit in %s", quantity_size(utf8->limit).string);
    return true;
}
