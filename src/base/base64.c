#include "base/base64.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void base64_add(struct buffer *buffer, struct text bytes)
{
    for (; bytes.size > 0; bytes = text_skip(bytes, 3)) {
        char digits[] = "====";
        uint32_t group = 0;

        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < bytes.size ? (uint8_t)bytes.data[i] : 0U);
        for (size_t i = 0; i < 4 && i <= bytes.size; i++)
            digits[i] = alphabet[group >> (18 - 6 * i) & 63];
        buffer_add_string(buffer, digits);
    }
}
