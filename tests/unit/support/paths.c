#include "support/paths.h"

static struct path parse(struct text text)
{
    struct path path;
    struct error err;

    if (!path_parse(text, &path, &err))
        fail_msg("%s", err.message);
    return path;
}

static void add(struct selection *selection, struct text path, uint64_t interval_ms)
{
    struct error err;

    assert_true(selection_add(selection, (struct rule){parse(path), interval_ms, ""}, &err));
}

struct path paths_parse(const char *text)
{
    return parse(text_from(text));
}

void paths_add(struct selection *selection, const char *path, uint64_t interval_ms)
{
    add(selection, text_from(path), interval_ms);
}

struct selection *paths_select(const char *paths)
{
    struct selection *selection = selection_new();

    for (struct text rest = text_from(paths), path; text_next_part(&rest, '|', &path);) {
        uint64_t interval_ms = text_strip_prefix(&path, "slow ") ? 60000 : 1000;

        if (text_strip_prefix(&path, "not "))
            interval_ms = 0;
        add(selection, path, interval_ms);
    }
    return selection;
}
