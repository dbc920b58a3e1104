#include "os/zlib_library.h"

bool zlib_library_open(struct zlib_library *zlib, struct error *err)
{
    uv_lib_t *handle = &zlib->handle;

    if (uv_dlopen("libz.so.1", handle) == 0 &&
        uv_dlsym(handle, "deflateInit2_", (void **)&zlib->deflate_init) == 0 &&
        uv_dlsym(handle, "deflate", (void **)&zlib->deflate) == 0 &&
        uv_dlsym(handle, "compress2", (void **)&zlib->compress) == 0 &&
        uv_dlsym(handle, "uncompress", (void **)&zlib->uncompress) == 0 &&
        uv_dlsym(handle, "deflateReset", (void **)&zlib->deflate_reset) == 0 &&
        uv_dlsym(handle, "deflateEnd", (void **)&zlib->deflate_end) == 0)
        return true;
    error_format(err, "cannot load zlib (Debian's zlib1g): %s", uv_dlerror(handle));
    uv_dlclose(handle);
    return false;
}

void zlib_library_close(struct zlib_library *zlib)
{
    uv_dlclose(&zlib->handle);
}
