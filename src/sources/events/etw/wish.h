/* Which of a provider's events someone wants to hear. */
#pragma once
#include "base/error.h"
#include "formats/etl.h"

struct wish {
    struct guid provider;
    uint64_t keywords; /* any of these */
    uint8_t level;     /* and all that are graver */
};

/* Reads PROVIDER[:keywords[:level]]. It gives the provider's name as it was typed, and leaves the
 * GUID to the caller. What is left out takes everything. */
bool wish_parse(struct text text, struct text *name, struct wish *wish, struct error *err);

/* By ETW's own rule, for a session that hears more than this wish. */
bool wish_takes(const struct wish *wish, const struct etl_record *record);
