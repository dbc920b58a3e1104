#include "config/sets.h"

#include "base/nearest.h"

static const struct set sets[] = {
#include "sets.inc"
};

const struct set *sets_find(struct text name)
{
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        if (text_alike(name, text_from(sets[i].name)))
            return &sets[i];
    }
    return NULL;
}

struct text sets_nearest(struct text typed)
{
    struct nearest nearest = {.typed = typed};

    for (size_t i = 0; i < COUNT_OF(sets); i++)
        nearest_offer(&nearest, text_from(sets[i].name));
    return nearest.name;
}

void sets_add_names(struct buffer *buffer)
{
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        buffer_add_format(buffer, "%s%s", i > 0 ? ", " : "", sets[i].name);
}
