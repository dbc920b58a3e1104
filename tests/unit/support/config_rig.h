/* Settings, and what was remarked on them, as text. */
#pragma once
#include "config/settings.h"
#include "support/unit.h"

/* Both are valid until the next call of either. */
/* As in {a: 1, b: [x, y]}. */
const char *config_rig_tree(const struct setting *setting);
/* One a line, and warnings marked as such. */
const char *config_rig_remarks(const struct settings *settings);
