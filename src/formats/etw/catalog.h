/* The forms that have been learned at run time. A zeroed struct has none. All that it gives lives
 * until it is released. */
#pragma once
#include "base/guid.h"
#include "base/map.h"
#include "formats/etl.h"
#include "formats/etw/form.h"

enum { ETW_CATALOG_MAX_BYTES = 64 << 20, ETW_MAX_NAME = 1024 };

struct etw_catalog {
    bool is_full; /* something was left out for the limit */

    /* Private. */
    void **blocks;
    size_t block_count, block_capacity, bytes;
    struct map by_content, by_key;
};

void etw_catalog_release(struct etw_catalog *catalog);

/* A lasting copy of any bytes as valid UTF-8; NULL if they are empty, and past the limit. */
const char *etw_catalog_keep(struct etw_catalog *catalog, struct text text);

/* A form under way. Its names are kept ones. Start as `{0}`. */
struct etw_draft {
    const char *provider, *name;
    struct etw_field fields[ETW_MAX_FIELDS];
    size_t count;
    const char *passed_limit;
};

/* The depth is the number of structures around it. NULL past a limit. */
struct etw_field *etw_draft_add(struct etw_draft *draft, const char *name, unsigned depth);
/* After a structure's members have been added. */
void etw_draft_end_struct(struct etw_draft *draft, struct etw_field *structure);
/* Makes an amount of the newest field the value of an earlier one. If there is none by that name,
 * the field's type becomes unknown. */
void etw_draft_refer(struct etw_draft *draft, struct etw_amount *amount, struct text name);

/* What a form is filed under. For a classic event the id is its opcode. */
uint64_t etw_key(enum etl_kind kind, struct guid provider, uint16_t id, uint8_t version);
uint64_t etw_key_of_name(struct guid provider, uint16_t id); /* for any version */
uint64_t etw_key_of_provider(struct guid provider);

/* Of two forms under one key, the first stays. NULL past the limit. */
const struct etw_form *etw_catalog_add(struct etw_catalog *catalog, uint64_t key,
                                       const struct etw_draft *draft);
/* Files an event's form, and its two names for the versions and events that have none. */
bool etw_catalog_add_event(struct etw_catalog *catalog, const struct etl_record *event,
                           const struct etw_draft *draft);
/* NULL if there is none. */
const struct etw_form *etw_catalog_find(const struct etw_catalog *catalog, uint64_t key);
/* A provider that add_event has had, by its name in any letter case. */
bool etw_catalog_find_provider(const struct etw_catalog *catalog, struct text name,
                               struct guid *provider);

/* The name of an event that has only those of its task and its opcode. */
const char *etw_catalog_name(struct etw_catalog *catalog, struct text task, struct text opcode,
                             bool is_own_opcode);
