/* A file that appears whole or not at all: it is written beside its place under another name, and
 * then renamed. Any thread; every call can block. */
#pragma once
#include "base/error.h"
#include "base/text.h"

struct new_file;

/* The path is borrowed. Unless it may be replaced, nothing may be there, now or at the end. */
struct new_file *new_file_open(const char *path, bool may_replace, struct error *err);
/* Removes it, unless it was put in place. Accepts NULL. */
void new_file_close(struct new_file *file);

bool new_file_write(struct new_file *file, struct text bytes, struct error *err);
/* Reads back what was written; *size is the room, and then how much was read: 0 at the end. */
bool new_file_read(struct new_file *file, uint64_t offset, char *bytes, size_t *size,
                   struct error *err);
bool new_file_put_in_place(struct new_file *file, struct error *err);
