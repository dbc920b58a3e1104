#include "support/unit.h"

#include "base/hash.h"
#include "os/file.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#ifndef _WIN32
#include <sys/resource.h>
#endif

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

void unit_check_file(const char *path, const char *expected, const char *file, int line)
{
    struct buffer content = unit_read(path);

    unit_check_text(buffer_text(&content), expected, file, line);
    buffer_release(&content);
}

void unit_check_near(double actual, double expected, const char *file, int line)
{
    if (fabs(actual - expected) <= fabs(expected) * 1e-12)
        return;
    print_error("got %.17g, expected %.17g\n", actual, expected);
    _fail(file, line);
}

void unit_pause(unsigned turns)
{
    enum { PAUSE_MS = 10, PATIENCE_MS = 30000 };

    if (turns >= PATIENCE_MS / PAUSE_MS)
        fail_msg("waited in vain");
    uv_sleep(PAUSE_MS);
}

static void keep_line(void *context, enum log_level level, const char *message)
{
    struct unit_log *kept = context;
    size_t size = strlen(kept->lines);

    (void)level;
    snprintf(kept->lines + size, sizeof kept->lines - size, "%s\n", message);
}

struct log *unit_log_start(struct unit_log *kept)
{
    *kept = (struct unit_log){{LOG_LEVEL_INFO, keep_line, kept}};
    return &kept->log;
}

void unit_cap_memory(size_t megabytes)
{
#if defined(_WIN32) || defined(__SANITIZE_ADDRESS__)
    (void)megabytes;
#else
    assert_int_equal(setrlimit(RLIMIT_DATA, &(struct rlimit){megabytes << 20, megabytes << 20}), 0);
#endif
}

size_t unit_count(const char *string, const char *part)
{
    size_t count = 0;

    for (const char *at = string; (at = strstr(at, part)); at++)
        count++;
    return count;
}

void unit_keep_input(struct text input)
{
    const char *folder = getenv("TACHO_TEST_INPUTS");
    char path[1024];

    if (!folder || input.size == 0)
        return;
    snprintf(path, sizeof path, "%s/%016" PRIx64, folder, hash_text(input));

    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(input.data, 1, input.size, file), input.size);
    assert_int_equal(fclose(file), 0);
}

uint64_t unit_seed(void)
{
    const char *given = getenv("TACHO_TEST_SEED");
    uint64_t seed = 0;

    if (given && !text_to_u64(text_from(given), &seed))
        fail_msg("TACHO_TEST_SEED is no whole number: %s", given);
    print_message("TACHO_TEST_SEED=%" PRIu64 "\n", seed);
    return hash_number(seed);
}

uint64_t unit_below(uint64_t *seed, uint64_t count)
{
    return hash_number(++*seed) % count;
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

struct buffer unit_read(const char *path)
{
    struct buffer content = {.limit = 64 << 20};
    struct error err;

    if (!file_read(path, &content, &err))
        fail_msg("%s", err.message);
    return content;
}
