/* Folders that a test makes for itself, and the files in them. What goes wrong fails the test. */
#pragma once
#include "support/unit.h"

/* A new, empty folder among the temporary files. */
void scratch_make(char *path, size_t size);
/* A file, or a folder with all that it holds. */
void scratch_remove(const char *path);
/* Makes the folders on the way too. A file that is there gives way to a new one. */
void scratch_write(const char *path, struct text content);

/* A setup and teardown between which the working directory is a new, empty folder. */
int scratch_enter(void **state);
int scratch_leave(void **state);
#define TEST_IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)
