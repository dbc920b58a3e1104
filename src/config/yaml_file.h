/* tacho's own configuration, in YAML. */
#pragma once
#include "config/settings.h"

enum {
    YAML_FILE_MAX_DEPTH = 16,
    YAML_FILE_MAX_KEYS = 256, /* in one map */
    YAML_FILE_MAX_ANCHORS = 256,
    YAML_FILE_MAX_VALUES = 200000, /* with all that aliases stand for */
    YAML_FILE_MAX_VALUE_BYTES = 64 << 10,
    YAML_FILE_MAX_TAG_BYTES = 1 << 10, /* of all %TAG directives */
};

/* Adds the document's keys to the root. The content is UTF-8 with "\n" line ends, and the name
 * lives as long as the settings. False, with a mistake, if it could not be read to its end. */
bool yaml_file_load(struct settings *settings, const char *name, struct text content);
