/* Prints blocks of Windows performance data to standard output, as they are: nothing is cooked,
 * renamed or left out. Start one as `{.names = …}`. */
#pragma once
#include "formats/perf_namer.h"
#include "formats/perf_names.h"

struct dump_tree {
    const struct perf_names *names;

    /* Private. */
    struct perf_namer namer;
    struct buffer line;
};

void dump_tree_release(struct dump_tree *tree);

/* Prints the header of a block that was just opened. Its objects follow. */
void dump_tree_block(struct dump_tree *tree, const struct perf_block *block);
void dump_tree_object(struct dump_tree *tree, struct perf_object object);
