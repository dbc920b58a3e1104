/* The page with its data inside: one HTML file that needs nothing else. Each call blocks, logs
 * whatever fails, and writes the file whole or not at all. */
#pragma once
#include "agent/inquiry.h"
#include "web/archive_file.h"

struct report_target {
    const char *path;
    bool may_replace;
};

/* Whether the path, as -o gives it, is that of a page. */
bool report_check_name(const char *path, struct error *err);
/* Tells early of what would keep it from being written. The input may be NULL. */
bool report_check(struct report_target target, const char *input_path, struct error *err);

/* Of every series in the file. The outcome is damaged if this reading met any. */
enum outcome report_write_file(struct report_target target, struct archive_file *file);
/* Of the result of the inquiry, whose callbacks it sets. The text is its query's. */
enum outcome report_write_query(struct report_target target, struct inquiry inquiry,
                                struct text text, struct log *log);
