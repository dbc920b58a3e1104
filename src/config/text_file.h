/* A file that a person wrote, read whole. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

enum { TEXT_FILE_MAX_BYTES = 16 << 20 };

/* Starts the buffer, and fills it with valid UTF-8 whose lines end in "\n". The caller releases it,
 * after a failure too. Can block. */
bool text_file_read(const char *path, struct buffer *content, struct error *err);
