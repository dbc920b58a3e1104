/* Settings as YAML that yaml_file_load reads back the same. */
#pragma once
#include "base/error.h"
#include "config/settings.h"

/* Adds the map's entries as a document. Fails on a text that a config cannot hold: one with a
 * control character, or that is not UTF-8. */
bool yaml_writer_add(struct buffer *out, const struct setting *map, struct error *err);
