/* Text in other people's encodings, into UTF-8. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

enum encoding {
    ENCODING_UTF8,
    ENCODING_UTF16_LE,
    ENCODING_UTF16_BE,
    ENCODING_UTF32_LE,
    ENCODING_UTF32_BE,
    ENCODING_WINDOWS_1252,
};

/* Adds all the bytes, which need no alignment, as valid UTF-8; a NUL or a byte order mark is a
 * character like any other. What is no character becomes UTF8_REPLACEMENT. */
void encoding_add(struct buffer *utf8, struct text bytes, enum encoding encoding);

/* Adds the content of a text file, however it was saved. A byte order mark tells the encoding;
 * without one, NULs tell UTF-16 and UTF-32. All else is UTF-8, and Windows-1252 where it is not
 * valid. Every line end becomes "\n". Fails, saying what the bytes are, if they are not text. */
bool encoding_add_file(struct buffer *utf8, struct text bytes, struct error *err);
/* The encoding of a file that starts so, as far as a mark or NULs tell: else ENCODING_UTF8. */
enum encoding encoding_of_file(struct text start);
/* Names what gets mistaken for a text file, by its start: "a PDF document". Else NULL. */
const char *encoding_binary_kind(struct text bytes);
