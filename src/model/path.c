#include "model/path.h"

#include "base/hash.h"
#include "base/utf8.h"

static bool has_control(struct text text)
{
    while (text.size > 0) {
        if (utf8_is_control(utf8_next(&text)))
            return true;
    }
    return false;
}

/* Returns what is wrong, or NULL. The instance is found from both ends, since it alone may hold
 * brackets and backslashes. */
static const char *split(struct text rest, struct path *path)
{
    if (text_strip_prefix(&rest, "\\\\")) {
        path->host = text_head(rest, text_find(rest, '\\'));
        rest = text_skip(rest, path->host.size);
        if (path->host.size == 0)
            return "the host after \\\\ is missing";
    }
    if (!text_strip_prefix(&rest, "\\"))
        return path->host.size > 0 ? "the object is missing" : "it must start with a backslash";

    struct text middle = text_head(rest, text_find_last(rest, '\\'));
    path->counter = text_skip(rest, middle.size + 1);
    path->object = text_head(middle, text_find(middle, '('));
    if (path->counter.size == 0 && path->host.size > 0)
        return "two backslashes start a host, and then an object or a counter is missing";
    if (path->counter.size == 0)
        return "the counter is missing (\\* selects all)";
    if (path->object.size == 0 && path->host.size > 0 && middle.size == 0)
        return "its backslashes are doubled; write each one once";
    if (path->object.size == 0)
        return "the object is missing";
    if (text_find(path->object, '\\') < path->object.size)
        return "it has too many backslashes";
    if (path->object.size == middle.size)
        return NULL;

    path->instance = text_skip(middle, path->object.size + 1);
    if (!text_strip_suffix(&path->instance, ")"))
        return "the instance must end with ) just before the last backslash";
    return NULL;
}

bool path_parse(struct text text, struct path *path, struct error *err)
{
    enum { SHOWN = 200 };

    *path = (struct path){0};
    if (text.size > PATH_MAX_SIZE)
        return error_set(err, "the path '%.40s...' is longer than the limit of %d bytes", text.data,
                         PATH_MAX_SIZE);

    const char *fault = has_control(text) ? "it holds a control character" : split(text, path);
    if (fault)
        return error_set(err,
                         "'%.*s' is no counter path: %s; the form is \\Object(instance)\\Counter",
                         TEXT_ARGS(text_head(text, SHOWN)), fault);
    return true;
}

void path_add(struct buffer *buffer, struct path path, char stand_in)
{
    if (path.host.size > 0) {
        buffer_add_string(buffer, "\\\\");
        buffer_add_printable(buffer, path.host, stand_in);
    }
    buffer_add_byte(buffer, '\\');
    buffer_add_printable(buffer, path.object, stand_in);
    if (path.instance.size > 0) {
        buffer_add_byte(buffer, '(');
        buffer_add_printable(buffer, path.instance, stand_in);
        buffer_add_byte(buffer, ')');
    }
    buffer_add_byte(buffer, '\\');
    buffer_add_printable(buffer, path.counter, stand_in);
}

uint64_t path_hash(struct path path)
{
    return hash_pair(hash_pair(hash_text_lower(path.host), hash_text_lower(path.object)),
                     hash_pair(hash_text_lower(path.instance), hash_text_lower(path.counter)));
}

bool path_selects_host(struct path path, const char *host)
{
    return path.host.size == 0 || text_matches(text_from(host), path.host);
}

bool path_selects_all_instances(struct path path)
{
    /* The last is how PDH spells any parent, name and number. */
    return path.instance.size == 0 || text_is(path.instance, "*") ||
           text_is(path.instance, "*/*#*");
}

bool path_names_one_instance(struct path path)
{
    return text_find(path.instance, '*') == path.instance.size && path.instance.size > 0 &&
           !text_strip_suffix(&path.instance, "#0");
}

bool path_selects_instance(struct path path, struct text name)
{
    struct text plain = path.instance;

    if (path_selects_all_instances(path))
        return true;
    if (name.size == 0)
        return false;
    if (text_matches(name, path.instance))
        return true;
    return (text_strip_suffix(&plain, "#*") ||
            (text_strip_suffix(&plain, "#0") && text_find(name, '#') == name.size)) &&
           text_matches(name, plain);
}
