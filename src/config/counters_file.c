#include "config/counters_file.h"

/* Paths that were copied from a web page bring its no-break spaces along. */
static struct text trim(struct text line)
{
    static const char no_break_space[] = "\xC2\xA0";

    do
        line = text_trim(line);
    while (text_strip_prefix(&line, no_break_space) || text_strip_suffix(&line, no_break_space));
    return line;
}

static struct text unquote(struct text line)
{
    struct text inside = line;

    return text_strip_prefix(&inside, "\"") && text_strip_suffix(&inside, "\"") ? trim(inside)
                                                                                : line;
}

bool counters_file_next(struct counters_file *file, struct text *path)
{
    struct text line;

    while (text_next_part(&file->rest, '\n', &line)) {
        file->line++;
        line = trim(line);
        if (line.size > 0 && line.data[0] != '#') {
            *path = unquote(line);
            return true;
        }
    }
    return false;
}
