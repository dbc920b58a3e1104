#include "harness.h"

#include "base/utf8.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[PATH_MAX / 2];
static char path[PATH_MAX];

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_one((struct bytes){data, size});
    return 0;
}

/* ASan's own 256 MB of freed memory cost a page fault for nearly every allocation. */
/* NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming) */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "quarantine_size_mb=16:allocator_release_to_os_interval_ms=-1";
}
/* NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming) */

void fuzz_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
    abort();
}

void fuzz_check_text(struct text text)
{
    FUZZ_CHECK(utf8_is_valid(text));
}

void fuzz_check_value(struct value value)
{
    if (value.type == VALUE_STRING)
        fuzz_check_text(value.text);
    if (value.type == VALUE_BOOL)
        FUZZ_CHECK(value.integer == 0 || value.integer == 1);
}

bool fuzz_next_part(struct bytes *rest, struct bytes *part)
{
    const struct text mark = TEXT_OF("<|>");

    if (rest->size == 0)
        return false;

    const uint8_t *end = memmem(rest->data, rest->size, mark.data, mark.size);
    *part = end ? bytes_head(*rest, (size_t)(end - rest->data)) : *rest;
    *rest = bytes_skip(*rest, part->size + mark.size);
    return true;
}

static int remove_entry(const char *entry, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(entry);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_path(const char *name)
{
    if (!folder[0]) {
        const char *parent = getenv("TMPDIR");

        snprintf(folder, sizeof folder, "%s/tacho-fuzz-XXXXXX", parent ? parent : "/tmp");
        FUZZ_CHECK(mkdtemp(folder) && atexit(remove_folder) == 0);
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

const char *fuzz_write(const char *name, struct bytes content)
{
    fuzz_path(name);
    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }

    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    FUZZ_CHECK(file >= 0);
    FUZZ_CHECK(content.size == 0 ||
               write(file, content.data, content.size) == (ssize_t)content.size);
    close(file);
    return path;
}
