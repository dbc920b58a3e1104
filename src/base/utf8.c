#include "base/utf8.h"

#include <string.h>

#include "base/compiler.h"

static bool is_character(uint32_t code)
{
    return code < 0xD800 || (code > 0xDFFF && code <= 0x10FFFF);
}

/* Returns the size of the multi-byte character at the start, or 0 if there is none. */
static size_t decode(struct text text, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t lead = (uint8_t)text.data[0];
    size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;

    if (lead < 0xC0 || lead > 0xF4 || size > text.size)
        return 0;
    uint32_t code = lead & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        uint8_t byte = (uint8_t)text.data[i];

        if ((byte & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (byte & 0x3FU);
    }
    if (code < smallest[size] || !is_character(code))
        return 0;
    *character = code;
    return size;
}

uint32_t utf8_next(struct text *rest)
{
    uint32_t character = (uint8_t)rest->data[0];
    size_t size = character < 0x80 ? 1 : decode(*rest, &character);

    if (size == 0) {
        character = UTF8_REPLACEMENT;
        size = 1;
    }
    rest->data += size;
    rest->size -= size;
    return character;
}

static bool starts_with_ascii_word(struct text text)
{
    uint64_t word;

    if (text.size < sizeof word)
        return false;
    memcpy(&word, text.data, sizeof word);
    return (word & UINT64_C(0x8080808080808080)) == 0;
}

bool utf8_is_ascii(struct text text)
{
    uint8_t bits = 0;

    for (size_t i = 0; i < text.size; i++)
        bits |= (uint8_t)text.data[i];
    return bits < 0x80;
}

bool utf8_is_valid(struct text text)
{
    for (;;) {
        while (starts_with_ascii_word(text))
            text = (struct text){text.data + sizeof(uint64_t), text.size - sizeof(uint64_t)};

        size_t size = text.size;
        if (size == 0)
            return true;
        if (utf8_next(&text) == UTF8_REPLACEMENT && text.size == size - 1)
            return false;
    }
}

size_t utf8_store(uint32_t character, char out[UTF8_MAX_SIZE])
{
    static const uint8_t lead[] = {0, 0x00, 0xC0, 0xE0, 0xF0};

    if (!is_character(character))
        character = UTF8_REPLACEMENT;
    size_t size = character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--) {
        out[i] = (char)(0x80 | (character & 0x3F));
        character >>= 6;
    }
    out[0] = (char)(lead[size] | character);
    return size;
}

uint32_t utf8_lower(uint32_t character)
{
    /* Where the distance is 1, capitals and small letters take turns. */
    static const struct {
        uint16_t first, last;
        int16_t distance;
    } capitals[] = {
        {0x00C0, 0x00D6, 32}, {0x00D8, 0x00DE, 32}, {0x0100, 0x012E, 1},  {0x0130, 0x0130, -199},
        {0x0132, 0x0136, 1},  {0x0139, 0x0147, 1},  {0x014A, 0x0176, 1},  {0x0178, 0x0178, -121},
        {0x0179, 0x017D, 1},  {0x0200, 0x021E, 1},  {0x0386, 0x0386, 38}, {0x0388, 0x038A, 37},
        {0x038C, 0x038C, 64}, {0x038E, 0x038F, 63}, {0x0391, 0x03A1, 32}, {0x03A3, 0x03AB, 32},
        {0x0400, 0x040F, 80}, {0x0410, 0x042F, 32}, {0x0460, 0x0480, 1},  {0x048A, 0x04BE, 1},
        {0x04D0, 0x052E, 1},  {0x1E00, 0x1E94, 1},  {0x1EA0, 0x1EFE, 1},
    };

    if (character < 0x80)
        return character >= 'A' && character <= 'Z' ? character + 32 : character;
    for (size_t i = 0; i < COUNT_OF(capitals) && character >= capitals[i].first; i++) {
        if (character > capitals[i].last)
            continue;
        if (capitals[i].distance == 1 && (character - capitals[i].first) % 2 == 1)
            break;
        return (uint32_t)((int32_t)character + capitals[i].distance);
    }
    return character;
}

bool utf8_is_control(uint32_t character)
{
    enum { LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR = 0x2029 };

    return character < 0x20 || (character >= 0x7F && character <= 0x9F) ||
           character == LINE_SEPARATOR || character == PARAGRAPH_SEPARATOR;
}

bool utf8_is_space(uint32_t character)
{
    static const struct {
        uint16_t first, last;
    } spaces[] = {
        {0x0009, 0x000D}, {0x0020, 0x0020}, {0x0085, 0x0085}, {0x00A0, 0x00A0}, {0x1680, 0x1680},
        {0x2000, 0x200A}, {0x2028, 0x2029}, {0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000},
    };

    for (size_t i = 0; i < COUNT_OF(spaces) && character >= spaces[i].first; i++) {
        if (character <= spaces[i].last)
            return true;
    }
    return false;
}

bool utf8_is_ascii_alphanumeric(uint32_t character)
{
    return (character >= '0' && character <= '9') || (character >= 'A' && character <= 'Z') ||
           (character >= 'a' && character <= 'z');
}

static size_t columns(uint32_t character)
{
    /* Combining marks, then the East Asian scripts and emoji. */
    static const struct {
        uint32_t first, last;
        uint8_t columns;
    } ranges[] = {
        {0x0300, 0x036F, 0}, {0x200B, 0x200F, 0}, {0xFE00, 0xFE0F, 0},   {0x1100, 0x115F, 2},
        {0x2E80, 0xA4CF, 2}, {0xAC00, 0xD7A3, 2}, {0xF900, 0xFAFF, 2},   {0xFE30, 0xFE6F, 2},
        {0xFF00, 0xFF60, 2}, {0xFFE0, 0xFFE6, 2}, {0x1F300, 0x1FAFF, 2}, {0x20000, 0x3FFFD, 2},
    };

    for (size_t i = 0; character >= ranges[0].first && i < COUNT_OF(ranges); i++) {
        if (character >= ranges[i].first && character <= ranges[i].last)
            return ranges[i].columns;
    }
    return 1;
}

size_t utf8_width(struct text text)
{
    size_t width = 0;

    while (text.size > 0)
        width += columns(utf8_next(&text));
    return width;
}
