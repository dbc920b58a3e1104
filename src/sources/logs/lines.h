/* An input as lines of UTF-8, however it was saved. A mark or NULs tell UTF-16 and UTF-32; a line
 * that is no UTF-8 is in a code page, which is guessed unless it is given. A line ends in LF, CRLF
 * or CR. It waits for no more of a pipe than the next line. */
#pragma once
#include "base/buffer.h"
#include "base/encoding.h"
#include "base/log.h"
#include "sources/logs/input.h"

enum {
    LINES_MAX_BYTES = 16 << 20,
    LINES_MAX_SKIPPED = 256 << 20, /* of one line in a pipe; then the pipe is given up */
};

struct line {
    struct text text; /* without its end or a byte order mark; it may hold NUL */
    uint64_t number;  /* from 1 */
    bool has_end;     /* only the last can lack one */
    bool is_too_long; /* it passed the limit, or memory ran out; the text is then empty */
    bool is_endless;  /* so much too long that nothing more is read */
};

/* Private. */
struct lines {
    struct input *input;
    struct log *log;
    enum encoding form; /* ENCODING_UTF8 for all that have ASCII as it is */
    uint32_t code_page;
    bool is_given;
    struct buffer decoded;
    struct lines_place {
        uint64_t number;
        bool is_after_return;
        uint64_t skipped; /* of the next line, which is too long */
    } place, mark;
};

/* Whether this system has the code page; see base/charset.h. */
bool lines_can_decode(uint32_t code_page);
/* For telling what kind of file it is: adds its next `size` bytes as UTF-8, of which only ASCII is
 * sure to be right, and skips nothing. */
void lines_peek(struct input *input, size_t size, struct buffer *start);

/* With 0 for the code page, a guess is said in the log. */
void lines_init(struct lines *lines, struct input *input, uint32_t code_page, struct log *log);
void lines_release(struct lines *lines);

/* False at the end, and when an idle input has no whole line. The text is valid until the input is
 * next used. */
bool lines_next(struct lines *lines, struct line *line);
/* False for a line that is too long. */
bool lines_check(struct line line, struct error *err);
/* As input_mark and input_rewind. */
void lines_mark(struct lines *lines);
void lines_rewind(struct lines *lines);
