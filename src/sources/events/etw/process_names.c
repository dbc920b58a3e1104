#include "sources/events/etw/process_names.h"

#include "base/array.h"

#include <stdlib.h>

struct process_name {
    uint32_t pid;
    char *name;
};

void process_names_release(struct process_names *names)
{
    for (size_t i = 0; i < names->capacity; i++)
        free(names->all[i].name);
    free(names->all);
    map_release(&names->by_pid);
    *names = (struct process_names){0};
}

static struct text name_of(struct text program)
{
    enum { EXTENSION_SIZE = 4, MAX_SIZE = 1024 };
    size_t slash = text_find_last(program, '\\');

    if (slash < program.size)
        program = text_skip(program, slash + 1);
    if (program.size > EXTENSION_SIZE &&
        text_alike(text_skip(program, program.size - EXTENSION_SIZE), TEXT_OF(".exe")))
        program.size -= EXTENSION_SIZE;
    return program.size <= MAX_SIZE ? program : (struct text){0};
}

void process_names_set(struct process_names *names, uint32_t pid, struct text program)
{
    uint32_t index = (uint32_t)(names->added % PROCESS_NAMES_MAX);

    if (!map_get(&names->by_pid, pid, &index)) {
        if (!ARRAY_RESERVE(names->all, names->capacity, (size_t)index + 1) ||
            !map_put(&names->by_pid, pid, index))
            return;
        if (names->added++ >= PROCESS_NAMES_MAX)
            map_remove(&names->by_pid, names->all[index].pid);
    }
    free(names->all[index].name);
    names->all[index] = (struct process_name){pid, text_duplicate(name_of(program))};
}

struct text process_names_get(const struct process_names *names, uint32_t pid)
{
    uint32_t index;

    return text_from(map_get(&names->by_pid, pid, &index) ? names->all[index].name : NULL);
}
