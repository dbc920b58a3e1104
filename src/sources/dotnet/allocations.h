/* The bytes that one application has allocated, by type. Start as `{0}`. */
#pragma once
#include "sources/dotnet/catalog.h"

enum { DOTNET_MAX_TYPES = 500 };

/* All the types that come after that many. */
#define DOTNET_OTHER_TYPES TEXT_OF("_Other")

struct dotnet_allocations {
    struct allocated_type *types;
    size_t count;
    size_t capacity;
    struct map by_name;
    struct buffer labels;
};

/* It is empty afterwards, and can be used again. */
void dotnet_allocations_release(struct dotnet_allocations *self);

void dotnet_allocations_add(struct dotnet_allocations *self, struct text type, uint64_t bytes);
void dotnet_allocations_fill(const struct dotnet_allocations *self,
                             const struct dotnet_owner *owner, struct frame *frame);
