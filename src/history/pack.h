/* Turns a draft, or what follows its mark, into the parts of a chunk. */
#pragma once
#include "base/error.h"
#include "history/draft.h"

struct packer;

/* NULL when out of memory. */
struct packer *packer_new(void);
void packer_free(struct packer *packer);

struct pack_order {
    struct draft *draft;
    bool is_whole;
    bool (*put)(void *context, size_t part, struct text bytes, struct error *err);
    void *context;
};

/* There must be a round to pack. */
bool packer_pack(struct packer *packer, const struct pack_order *order, struct error *err);
