/* The flags that say which part of a file is wanted, and how to read it. */
#pragma once
#include "cli/arguments.h"

extern const struct flag since_flag;
extern const struct flag until_flag;
extern const struct flag timezone_flag;
extern const struct flag encoding_flag;
extern const struct flag date_order_flag;
extern const struct flag decimal_flag;
extern const struct flag every_flag;

/* For a command's list: all but --every. */
#define FILE_FLAGS \
    &since_flag, &until_flag, &timezone_flag, &encoding_flag, &date_order_flag, &decimal_flag

/* Fills in all of the options. What is wrong is logged, and is wrong usage: so is a flag for a file
 * where the command takes --from and has none. */
enum outcome file_flags_read(const struct arguments *arguments, struct log *log,
                             struct replay_options *options);
/* Likewise, for a command whose file may also be a plain argument. */
enum outcome file_flags_read_for(const struct arguments *arguments, bool has_file, struct log *log,
                                 struct replay_options *options);
