/* What the tests of config/ share: settings as text, and a folder to put files in. */
#pragma once
#include "config/settings.h"
#include "support/unit.h"

/* Both are valid until the next call of either. */
/* As in {a: 1, b: [x, y]}. */
const char *config_rig_tree(const struct setting *setting);
/* One a line, and warnings marked as such. */
const char *config_rig_remarks(const struct settings *settings);

/* A setup and teardown between which the working directory is a new, empty folder. */
int config_rig_enter_folder(void **state);
int config_rig_leave_folder(void **state);
#define TEST_IN_FOLDER(test) \
    cmocka_unit_test_setup_teardown(test, config_rig_enter_folder, config_rig_leave_folder)

/* Makes the folders on the way too. */
void config_rig_write(const char *path, struct text content);
