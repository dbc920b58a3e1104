/* Makes the program's arguments and standard streams the same on each system: UTF-8, with line
 * ends as they are written. */
#pragma once
#include "base/error.h"

#include <stddef.h>

struct console {
    char **words; /* the arguments, without the program's name */
    size_t word_count;
    unsigned former_code_page; /* private */
};

/* The first thing that main does, with what it was given. Close it even after a failure. */
bool console_open(struct console *console, int argc, char **argv, struct error *err);
void console_close(struct console *console);
