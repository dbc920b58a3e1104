#include "query/function.h"

#include "base/nearest.h"

#include <string.h>

static const struct function *const tables[] = {
    arithmetic_functions,
    logic_functions,
    string_functions,
};

void workspace_release(struct workspace *workspace)
{
    arena_release(&workspace->arena);
    buffer_release(&workspace->string);
}

const struct function *function_find(struct text name)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct function *function = tables[i]; function->name; function++) {
            if (text_is(name, function->name))
                return function;
        }
    }
    return NULL;
}

struct text function_nearest(struct text name)
{
    struct nearest nearest = {.typed = name};

    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct function *function = tables[i]; function->name; function++) {
            if (!strchr(function->name, ' '))
                nearest_offer(&nearest, text_from(function->name));
        }
    }
    return nearest.name;
}
