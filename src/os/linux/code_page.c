#include "os/code_page.h"

#include "base/utf8.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdio.h>

/* NULL if there is none. */
static iconv_t open_converter(uint32_t code_page)
{
    /* Those that iconv does not call CP and their number. */
    static const struct {
        uint32_t first, last;
        const char *prefix;
        uint32_t first_suffix;
    } families[] = {
        {28591, 28605, "ISO-8859-", 1},
        {54936, 54936, "GB", 18030},
        {0, UINT32_MAX, "CP", 0},
    };
    size_t i = 0;
    char name[32];

    while (code_page < families[i].first || code_page > families[i].last)
        i++;
    snprintf(name, sizeof name, "%s%" PRIu32, families[i].prefix,
             code_page - families[i].first + families[i].first_suffix);

    iconv_t converter = iconv_open("UTF-8", name);
    return (intptr_t)converter == -1 ? NULL : converter;
}

/* Converts one chunk. With NULL for the input, it gives up a letter that it holds back in case an
 * accent follows. False at a byte that starts no character. */
static bool convert(iconv_t converter, char **in, size_t *in_left, struct buffer *utf8)
{
    char chunk[256];
    char *out = chunk;
    size_t room = sizeof chunk;
    bool is_valid = iconv(converter, in, in_left, &out, &room) != (size_t)-1 || errno == E2BIG;

    buffer_add(utf8, (struct text){chunk, sizeof chunk - room});
    return is_valid;
}

bool code_page_add(struct buffer *utf8, struct text bytes, uint32_t code_page)
{
    iconv_t converter = open_converter(code_page);
    char *in = (char *)bytes.data; /* iconv does not write there */

    if (!converter)
        return false;
    while (bytes.size > 0) {
        if (!convert(converter, &in, &bytes.size, utf8) && bytes.size > 0) {
            buffer_add_character(utf8, UTF8_REPLACEMENT);
            in++;
            bytes.size--;
        }
    }
    convert(converter, NULL, NULL, utf8);
    iconv_close(converter);
    return true;
}
