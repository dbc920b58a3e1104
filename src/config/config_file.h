/* A configuration file of any kind that tacho takes, told apart by its content. */
#pragma once
#include "config/settings.h"

/* Fills the empty root with what the file says, in the shape of tacho's YAML. It checks only the
 * syntax and what is particular to the kind of file; keys and values are checked by whoever reads
 * the tree. False when the file could not be read to its end, which is then a mistake too, and
 * leaves the root empty. Can block. */
bool config_file_load(struct settings *settings, const char *path);
