/* Wraps the bytes of a row for the file: deflated where that pays, and with a checksum that also
 * covers the row's id. */
#pragma once
#include "base/buffer.h"
#include "base/bytes.h"
#include "os/zlib_library.h"

/* Start one as `{0}`. */
struct sealer {
    struct buffer row; /* as the file has it */

    /* Private. */
    struct zlib_library zlib;
    bool is_open;
};

/* Does nothing if it is open. */
bool sealer_open(struct sealer *sealer, struct error *err);
void sealer_close(struct sealer *sealer);

/* Makes sealer.row. False when out of memory. */
bool sealer_seal(struct sealer *sealer, int64_t id, struct text content, bool may_deflate);
/* Puts what sealer.row holds in place of `content`. False if it is damaged, or does not fit. */
bool sealer_unseal(struct sealer *sealer, int64_t id, struct buffer *content);
