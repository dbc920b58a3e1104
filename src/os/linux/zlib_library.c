#include "os/zlib_library.h"

#include "os/linux/library.h"

static const struct library_function functions[] = {
    {"deflateInit2_", offsetof(struct zlib_library, deflate_init)},
    {"deflate", offsetof(struct zlib_library, deflate)},
    {"deflateReset", offsetof(struct zlib_library, deflate_reset)},
    {"deflateEnd", offsetof(struct zlib_library, deflate_end)},
    {"compress2", offsetof(struct zlib_library, compress)},
    {"uncompress", offsetof(struct zlib_library, uncompress)},
    {0},
};

bool zlib_library_open(struct zlib_library *zlib, struct error *err)
{
    return library_load(&zlib->handle, "libz.so.1", functions, zlib, err) ||
           error_wrap(err, "cannot load zlib (Debian's zlib1g)");
}

void zlib_library_close(struct zlib_library *zlib)
{
    uv_dlclose(&zlib->handle);
}
