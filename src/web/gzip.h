/* Compresses one stream after another, in the same memory. One thread at a time. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

struct gzip;

struct gzip *gzip_open(struct error *err);
void gzip_close(struct gzip *gzip);

/* Adds what is ready of the stream to `packed`, which fails if there is no room. The last piece
 * ends the stream, failed or not. */
void gzip_add(struct gzip *gzip, struct buffer *packed, struct text piece, bool is_last);
