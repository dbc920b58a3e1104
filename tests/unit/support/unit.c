#include "support/unit.h"

#include "os/file.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void unit_check_text(struct text actual, const char *expected, const char *file, int line)
{
    if (text_is(actual, expected))
        return;
    print_error("got      \"%.*s\"\nexpected \"%s\"\n", TEXT_ARGS(actual), expected);
    _fail(file, line);
}

void unit_check_contains(const char *string, const char *part, const char *file, int line)
{
    if (strstr(string, part))
        return;
    print_error("\"%s\" is not in \"%s\"\n", part, string);
    _fail(file, line);
}

void unit_check_near(double actual, double expected, const char *file, int line)
{
    if (fabs(actual - expected) <= fabs(expected) * 1e-12)
        return;
    print_error("got %.17g, expected %.17g\n", actual, expected);
    _fail(file, line);
}

const char *unit_shared_file(const char *name)
{
    static char path[1024];

    snprintf(path, sizeof path, "%s/../../shared/data/%s", TESTS_FOLDER, name);
    if (!file_exists(path)) {
        print_message("../shared/data/%s is missing\n", name);
        skip();
    }
    return path;
}
