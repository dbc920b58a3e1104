#include "web/gzip.h"

#include "os/zlib_library.h"

#include <stdlib.h>

enum {
    /* Each line is much like the one before it, so a small window packs nearly as well as the
     * largest, in a quarter of the memory. */
    WINDOW_BITS = 13,
    MEMORY_LEVEL = 6,
    GZIP_WRAPPER = 16, /* added to the window's bits */
    STEP_BYTES = 4096,
};

struct gzip {
    struct zlib_library zlib;
    z_stream stream;
};

struct gzip *gzip_open(struct error *err)
{
    struct gzip *gzip = calloc(1, sizeof *gzip);

    error_no_memory(err);
    if (gzip && zlib_library_open(&gzip->zlib, err)) {
        if (gzip->zlib.deflate_init(&gzip->stream, Z_BEST_SPEED, Z_DEFLATED,
                                    WINDOW_BITS + GZIP_WRAPPER, MEMORY_LEVEL, Z_DEFAULT_STRATEGY,
                                    ZLIB_VERSION, sizeof gzip->stream) == Z_OK)
            return gzip;
        zlib_library_close(&gzip->zlib);
    }
    free(gzip);
    return NULL;
}

void gzip_close(struct gzip *gzip)
{
    if (!gzip)
        return;
    gzip->zlib.deflate_end(&gzip->stream);
    zlib_library_close(&gzip->zlib);
    free(gzip);
}

void gzip_add(struct gzip *gzip, struct buffer *packed, struct text piece, bool is_last)
{
    z_stream *stream = &gzip->stream;

    stream->next_in = (const Bytef *)piece.data;
    stream->avail_in = (uInt)piece.size;
    while ((stream->next_out = (Bytef *)buffer_reserve(packed, STEP_BYTES))) {
        stream->avail_out = STEP_BYTES;
        gzip->zlib.deflate(stream, is_last ? Z_FINISH : Z_NO_FLUSH);
        packed->size += STEP_BYTES - stream->avail_out;
        if (stream->avail_out > 0)
            break;
    }
    if (is_last)
        gzip->zlib.deflate_reset(stream);
}
