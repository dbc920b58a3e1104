/* The few functions of zlib that tacho calls. Linux loads them only when they are wanted. */
#pragma once
#include "base/error.h"

#include <uv.h>

#define ZLIB_CONST
#include <zlib.h>

struct zlib_library {
    int (*deflate_init)(z_streamp stream, int level, int method, int window_bits, int memory_level,
                        int strategy, const char *version, int stream_size);
    int (*deflate)(z_streamp stream, int flush);
    int (*deflate_reset)(z_streamp stream);
    int (*deflate_end)(z_streamp stream);
    int (*compress)(Bytef *to, uLongf *to_size, const Bytef *from, uLong from_size, int level);
    int (*uncompress)(Bytef *to, uLongf *to_size, const Bytef *from, uLong from_size);
    uv_lib_t handle; /* private */
};

bool zlib_library_open(struct zlib_library *zlib, struct error *err);
void zlib_library_close(struct zlib_library *zlib);
