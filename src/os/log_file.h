/* A file of lines that is moved aside when full: NAME becomes NAME.1, NAME.1 becomes NAME.2. One
 * that cannot be moved is emptied. A link stays where it is, and stands for the file behind it. */
#pragma once
#include "base/error.h"
#include "base/text.h"

enum { LOG_FILE_MAX_PATH = 2000 };

struct log_file;

/* Appends to the file, which is created if need be. `keep` old files are kept. */
struct log_file *log_file_open(const char *path, uint64_t max_bytes, unsigned keep,
                               struct error *err);
void log_file_close(struct log_file *file);

/* After a failure no part of the line is in the file. The next call tries afresh. */
bool log_file_write(struct log_file *file, struct text line, struct error *err);
