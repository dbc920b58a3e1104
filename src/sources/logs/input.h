/* A file or standard input, read once from start to end, with a look ahead. It holds only what has
 * been looked at and not yet skipped. Every call can block.
 *
 * After an error it seems to have ended, so a reader need not check: see input_check. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

enum {
    INPUT_MAX_PEEK = 300 << 20,
    INPUT_MAX_MARKED = 16 << 20, /* of a pipe; see input_mark */
    INPUT_HEAD_SIZE = 80,        /* enough to tell what kind of file it is */
};

struct input;

/* The path "-" is standard input. */
struct input *input_open(const char *path, struct error *err);
/* Accepts NULL. */
void input_close(struct input *input);

/* For messages: the path, or "standard input". */
const char *input_name(const struct input *input);
/* Whether the path names the very file that is being read. */
bool input_is_file(const struct input *input, const char *path);
/* How long it was when it was opened; 0 for a pipe. */
uint64_t input_size(const struct input *input);
/* Whether it is a pipe or a device, which may have no end. */
bool input_is_pipe(const struct input *input);
/* How many bytes have been skipped. */
uint64_t input_offset(const struct input *input);

/* The next `size` bytes, or fewer at the end; valid until the next peek. Memory grows with what is
 * really there, so the size may be one that the file merely claims. */
struct bytes input_peek(struct input *input, size_t size);
/* Likewise, and with them all that has been read already. */
struct bytes input_peek_all(struct input *input, size_t size);
/* Moves past bytes that have been peeked at. */
void input_skip(struct input *input, size_t size);

/* For a long look ahead: rewinding takes back what was skipped since the mark. A file is read
 * again; of a pipe all that stays in memory, so stop when input_has_room is false. */
void input_mark(struct input *input);
bool input_has_room(const struct input *input);
void input_rewind(struct input *input);

/* Copies what lies at an offset, and returns how much there was. It skips up to there, so the
 * offset must not go back, unless seeking is allowed. */
size_t input_read_at(struct input *input, uint64_t offset, void *out, size_t size);
/* For an input of which nothing has been skipped. A pipe is first copied to a temporary file. */
bool input_allow_seeking(struct input *input, struct error *err);

/* For input that is being written. From now on a peek does not wait for a pipe, and with `follows`
 * the end of a file is no end. A peek that comes short for that leaves the input idle. */
void input_keep_up(struct input *input, bool follows);
bool input_is_idle(const struct input *input);
/* Waits for more, that long at most. A followed file that was replaced or cut back ends. */
void input_wait(struct input *input, unsigned wait_ms);
/* After such an end, goes on with the file that now has the name. False after any other. */
bool input_start_over(struct input *input);

/* False if reading has failed. */
bool input_check(const struct input *input, struct error *err);
/* For an input of which nothing has been skipped: says what it is, and that it is not `wanted`. */
void input_refuse(struct input *input, const char *wanted, struct error *err);
