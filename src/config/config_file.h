/* A configuration file of any kind that tacho takes, told apart by its content. */
#pragma once
#include "config/settings.h"

/* Adds what the file says to the root, in the shape of tacho's YAML. It checks only the syntax and
 * what is particular to the kind of file; keys and values are checked by whoever reads the tree.
 * False when the file could not be read to its end, which is then a mistake too. Can block. */
bool config_file_load(struct settings *settings, const char *path);
