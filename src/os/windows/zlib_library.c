/* Windows has no zlib of its own, so the program holds one. */
#include "os/zlib_library.h"

bool zlib_library_open(struct zlib_library *zlib, struct error *err)
{
    (void)err;
    *zlib = (struct zlib_library){deflateInit2_, deflate,   deflateReset,
                                  deflateEnd,    compress2, uncompress};
    return true;
}

void zlib_library_close(struct zlib_library *zlib)
{
    (void)zlib;
}
