/* A counter path, and then an instance's name to try it on. */
#include "base/utf8.h"
#include "harness.h"
#include "model/path.h"

void fuzz_one(struct bytes input)
{
    struct buffer written = {.limit = 4 * PATH_MAX_SIZE};
    struct bytes part = {0};
    struct path path, again;
    struct error err;

    fuzz_next_part(&input, &part);
    if (!path_parse(bytes_as_text(part), &path, &err))
        return;

    bool is_selected = path_selects_instance(path, bytes_as_text(input));
    FUZZ_CHECK(path_selects_instance(path, path.instance));
    if (path_names_one_instance(path))
        FUZZ_CHECK(is_selected == text_alike(path.instance, bytes_as_text(input)));
    path_add(&written, path, '*');
    if (utf8_is_valid(bytes_as_text(part))) {
        FUZZ_CHECK(path_parse(buffer_text(&written), &again, &err));
        FUZZ_CHECK(path_hash(again) == path_hash(path));
    }
    buffer_release(&written);
}
