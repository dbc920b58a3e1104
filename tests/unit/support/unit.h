/* What every unit test includes: cmocka, assertions for tacho's own types, and its inputs. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

/* cmocka wants these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Starts a test function. */
#define TEST(name) static void name(__attribute__((unused)) void **state)
/* Lists a test that runs between its file's set_up and tear_down. */
#define TEST_WITH_RIG(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

#define assert_text(actual, expected) unit_check_text(actual, expected, __FILE__, __LINE__)
#define assert_contains(string, part) unit_check_contains(string, part, __FILE__, __LINE__)
#define assert_file(path, expected) unit_check_file(path, expected, __FILE__, __LINE__)
/* Equal to twelve significant digits. */
#define assert_near(actual, expected) unit_check_near(actual, expected, __FILE__, __LINE__)

void unit_check_text(struct text actual, const char *expected, const char *file, int line);
void unit_check_contains(const char *string, const char *part, const char *file, int line);
void unit_check_file(const char *path, const char *expected, const char *file, int line);
void unit_check_near(double actual, double expected, const char *file, int line);

/* A loop that pauses between its turns, and fails the test after half a minute of pauses. */
#define WHILE(condition) for (unsigned turns = 0; (condition); unit_pause(++turns))
void unit_pause(unsigned turns);

/* How many times the part is in the string. */
size_t unit_count(const char *string, const char *part);

struct unit_log {
    struct log log;
    char lines[2048]; /* all that was said, as far as it fits */
};

/* Empties it, and gives its log. */
struct log *unit_log_start(struct unit_log *kept);

/* For the rest of the program. It does nothing on Windows, or under a sanitizer. */
void unit_cap_memory(size_t megabytes);

/* Saves an input that a test has made in the folder TACHO_TEST_INPUTS, if that is set, for
 * scripts/fuzz to start from. */
void unit_keep_input(struct text input);

/* Where a test's random numbers start: TACHO_TEST_SEED, or else 0. It is printed, so that the
 * output of a test that fails has it. */
uint64_t unit_seed(void);
/* The next number that is less than `count`. */
uint64_t unit_below(uint64_t *seed, uint64_t count);

/* The path of a file under ../shared/data, valid until the next call. If it is not there, the
 * test is skipped. */
const char *unit_shared_file(const char *name);
/* All of a file, which must be there. The caller releases it. */
struct buffer unit_read(const char *path);
