#include "sources/dotnet/allocations.h"

#include "base/array.h"
#include "base/hash.h"

#include <stdlib.h>

#define LABEL "Type"

struct allocated_type {
    uint64_t bytes;
    size_t label_at, label_size; /* the label holds its name */
};

void dotnet_allocations_release(struct dotnet_allocations *self)
{
    free(self->types);
    map_release(&self->by_name);
    buffer_release(&self->labels);
    *self = (struct dotnet_allocations){0};
}

/* NULL when out of memory. */
static struct allocated_type *find_type(struct dotnet_allocations *self, struct text name)
{
    uint64_t key = hash_text(name);
    size_t at = self->labels.size;
    uint32_t index;

    if (map_get(&self->by_name, key, &index))
        return &self->types[index];
    if (self->count >= DOTNET_MAX_TYPES && !text_equal(name, DOTNET_OTHER_TYPES))
        return find_type(self, DOTNET_OTHER_TYPES);
    self->labels.limit = (DOTNET_MAX_TYPES + 1) * (sizeof LABEL + FRAME_MAX_NAME + 1);
    dotnet_add_label(&self->labels, TEXT_OF(LABEL), name);
    if (self->labels.size == at || !ARRAY_RESERVE(self->types, self->capacity, self->count + 1) ||
        !map_put(&self->by_name, key, (uint32_t)self->count))
        return NULL;
    self->types[self->count] = (struct allocated_type){0, at, self->labels.size - at};
    return &self->types[self->count++];
}

void dotnet_allocations_add(struct dotnet_allocations *self, struct text type, uint64_t bytes)
{
    struct allocated_type *found =
        find_type(self, type.size > 0 ? text_head(type, FRAME_MAX_NAME) : DOTNET_OTHER_TYPES);

    if (found)
        found->bytes += bytes;
}

void dotnet_allocations_fill(const struct dotnet_allocations *self,
                             const struct dotnet_owner *owner, struct frame *frame)
{
    for (size_t i = 0; i < self->count; i++) {
        const struct allocated_type *type = &self->types[i];
        struct text label = {self->labels.data + type->label_at, type->label_size};
        struct text name = text_skip(text_head(label, label.size - 1), sizeof LABEL);

        frame_set_real(frame, dotnet_add_row(frame, owner, name, i, label), 0, (double)type->bytes);
    }
}
