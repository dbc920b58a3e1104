#include "config/variables.h"

#include "base/quantity.h"

#include <stdio.h>
#include <string.h>
#include <uv.h>

enum { MAX_NAME_BYTES = 128, MAX_VALUE_BYTES = 32 << 10 };

/* Brackets, for the sake of ProgramFiles(x86). */
static const char name_letters[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_()";

/* Takes NAME} from the text. */
static bool add_variable(struct text *rest, struct buffer *expanded, struct error *err)
{
    size_t name_size = text_find(*rest, '}');
    char name[MAX_NAME_BYTES + 1];
    char value[MAX_VALUE_BYTES + 1];
    size_t size = sizeof value;

    snprintf(name, sizeof name, "%.*s", TEXT_ARGS(text_head(*rest, name_size)));
    if (name_size == 0 || name_size == rest->size || strspn(name, name_letters) != name_size)
        return error_set(err, "expected the name of an environment variable and } after ${; "
                              "write $${ for a plain ${");
    *rest = text_skip(*rest, name_size + 1);

    int status = uv_os_getenv(name, value, &size);
    if (status == UV_ENOBUFS)
        return error_set(err, "the environment variable %s is longer than the limit of %s", name,
                         quantity_size(MAX_VALUE_BYTES).string);
    if (status != 0)
        return error_set(err, "the environment variable %s is not set", name);
    buffer_add(expanded, (struct text){value, size});
    return true;
}

bool variables_expand(struct text text, struct buffer *expanded, struct error *err)
{
    while (text.size > 0 && !expanded->failed) {
        if (text_strip_prefix(&text, "$${")) {
            buffer_add_string(expanded, "${");
        } else if (text_strip_prefix(&text, "${")) {
            if (!add_variable(&text, expanded, err))
                return false;
        } else {
            buffer_add_byte(expanded, text.data[0]);
            text = text_skip(text, 1);
        }
    }
    return !expanded->failed || error_set(err, "the value is longer than the limit of %s",
                                          quantity_size(expanded->limit).string);
}
