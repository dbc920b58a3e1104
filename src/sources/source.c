#include "sources/source.h"

#include <string.h>

enum { MAX_FOLDER_BYTES = 1024 };

const struct option_def source_option_defs[] = {
    {"proc_root", OPTION_NAME, offsetof(struct source_options, proc_root), 0, MAX_FOLDER_BYTES},
    {NULL},
};

const struct source_options source_defaults = {.proc_root = "/proc"};

bool source_options_equal(const struct source_options *a, const struct source_options *b)
{
    return strcmp(a->proc_root, b->proc_root) == 0;
}
