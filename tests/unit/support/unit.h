/* What every unit test includes: cmocka, and assertions for tacho's own types. */
#pragma once
#include "base/error.h"
#include "base/text.h"

/* cmocka wants these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Starts a test function. */
#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_text(actual, expected) unit_check_text(actual, expected, __FILE__, __LINE__)
#define assert_contains(string, part) unit_check_contains(string, part, __FILE__, __LINE__)
/* Equal to twelve significant digits. */
#define assert_near(actual, expected) unit_check_near(actual, expected, __FILE__, __LINE__)

void unit_check_text(struct text actual, const char *expected, const char *file, int line);
void unit_check_contains(const char *string, const char *part, const char *file, int line);
void unit_check_near(double actual, double expected, const char *file, int line);

/* The path of a file under ../shared/data, valid until the next call. If it is not there, the
 * test is skipped. */
const char *unit_shared_file(const char *name);
