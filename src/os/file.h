/* Files by UTF-8 name, on either system. Any thread; every call can block. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

/* Whether there is something by that name that is not a folder. */
bool file_exists(const char *path);
bool file_is_folder(const char *path);
/* Whether it is a file on a disk, and no pipe or device. */
bool file_is_plain(const char *path);
/* Adds the whole file to content. A file that would pass the buffer's limit is an error. */
bool file_read(const char *path, struct buffer *content, struct error *err);
/* Adds this program's path, or the folder that holds it, without a final separator. */
bool file_add_program(struct buffer *path);
bool file_add_program_folder(struct buffer *path);
bool file_add_working_folder(struct buffer *path);

/* A path's folder without the final separator: "." if it names none, and empty for the root. */
struct text file_folder(const char *path);
bool file_is_absolute(const char *path);
bool file_is_separator(char c);
