#include "sources/linux/proc_source.h"

#include <stdlib.h>
#include <string.h>

void *proc_source_open(size_t size, const struct proc_file files[PROC_SOURCE_MAX_FILES],
                       const struct source_options *options, struct error *err)
{
    struct proc_source *source = calloc(1, size);

    if (!source || !proc_root_init(&source->root, options->proc_root, err)) {
        free(source);
        error_no_memory(err);
        return NULL;
    }
    memcpy(source->files, files, sizeof source->files);
    return source;
}

void proc_source_close(void *source)
{
    struct proc_source *self = source;

    if (!self)
        return;
    for (size_t i = 0; i < COUNT_OF(self->files); i++)
        proc_file_close(&self->files[i]);
    proc_root_release(&self->root);
    free(self);
}

bool proc_source_read(struct proc_source *source, size_t file, struct text *text, struct error *err)
{
    return proc_file_read(&source->files[file], source->root.proc, text, err);
}

struct text proc_source_read_part(struct proc_source *source, size_t file, struct reading *reading)
{
    struct text text;
    struct error err;

    if (proc_source_read(source, file, &text, &err))
        return text;
    if (!source->files[file].is_optional || !source->files[file].is_missing)
        reading_problem(reading, &err, "%s", source->files[file].name);
    return (struct text){0};
}

void proc_source_choose_network(struct proc_source *source, size_t file)
{
    struct proc_file *chosen = &source->files[file];
    struct text own = text_from(chosen->name);
    const char *root = source->root.proc;

    /* Once it has been read, the choice stands. */
    if (chosen->clock == 0 && text_strip_prefix(&own, "1/") &&
        (strcmp(root, "/proc") == 0 || !proc_exists(root, "%s", chosen->name)))
        chosen->name = own.data;
}

bool proc_find_number(struct text text, const char *key, uint64_t *number)
{
    size_t key_size = strlen(key);
    struct text rest = text;
    const char *found;

    while (rest.size > 0 && (found = memmem(rest.data, rest.size, key, key_size))) {
        rest = text_skip(rest, (size_t)(found - rest.data) + key_size);
        if (found > text.data && found[-1] != '\n')
            continue;
        if (text_strip_prefix(&rest, ":") || text_strip_prefix(&rest, " "))
            return proc_take_numbers(&rest, number, 1) == 1;
    }
    return false;
}

bool proc_take_hundredths(struct text *rest, uint64_t *hundredths)
{
    struct text decimals;
    struct text whole;
    uint64_t units;

    if (!text_next_word(rest, &decimals) || !text_next_part(&decimals, '.', &whole) ||
        decimals.size != 2 || !text_to_u64(whole, &units) || !text_to_u64(decimals, hundredths))
        return false;
    *hundredths += 100 * units;
    return true;
}
