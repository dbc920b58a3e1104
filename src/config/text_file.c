#include "config/text_file.h"

#include "base/encoding.h"
#include "os/file.h"

bool text_file_read(const char *path, struct buffer *content, struct error *err)
{
    struct buffer bytes = {.limit = TEXT_FILE_MAX_BYTES};

    *content = (struct buffer){.limit = TEXT_FILE_MAX_BYTES};
    bool is_read =
        file_read(path, &bytes, err) && (encoding_add_file(content, buffer_text(&bytes), err) ||
                                         error_wrap(err, "cannot read %s", path));
    buffer_release(&bytes);
    return is_read;
}
