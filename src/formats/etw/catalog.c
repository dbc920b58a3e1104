#include "formats/etw/catalog.h"

#include "base/array.h"
#include "base/buffer.h"
#include "base/hash.h"

#include <stdlib.h>

enum { BLOCK_OVERHEAD = 64 }; /* roughly, with its entries in the maps */
enum { KEY_NAME = 100, KEY_PROVIDER, KEY_PROVIDER_NAME };

void etw_catalog_release(struct etw_catalog *catalog)
{
    for (size_t i = 0; i < catalog->block_count; i++)
        free(catalog->blocks[i]);
    free((void *)catalog->blocks);
    map_release(&catalog->by_content);
    map_release(&catalog->by_key);
    *catalog = (struct etw_catalog){0};
}

/* Files a copy, which ends in NUL, unless the key is taken. Gives what the key has. */
static const void *put(struct etw_catalog *catalog, struct map *map, uint64_t key, const void *data,
                       size_t size)
{
    uint32_t index = (uint32_t)catalog->block_count;

    if (map_get(map, key, &index))
        return catalog->blocks[index];
    if (catalog->bytes + size > ETW_CATALOG_MAX_BYTES) {
        catalog->is_full = true;
        return NULL;
    }
    if (!array_reserve((void *)&catalog->blocks, &catalog->block_capacity, (size_t)index + 1,
                       sizeof(void *)))
        return NULL;

    char *copy = text_duplicate((struct text){data, size});
    if (!copy || !map_put(map, key, index)) {
        free(copy);
        return NULL;
    }
    catalog->bytes += size + BLOCK_OVERHEAD;
    return catalog->blocks[catalog->block_count++] = copy;
}

static const void *get(const struct etw_catalog *catalog, uint64_t key)
{
    uint32_t index;

    return map_get(&catalog->by_key, key, &index) ? catalog->blocks[index] : NULL;
}

const char *etw_catalog_keep(struct etw_catalog *catalog, struct text text)
{
    struct buffer clean = {.limit = (size_t)4 * ETW_MAX_NAME};
    const char *kept = NULL;

    buffer_add_printable(&clean, text_trim(text_head(text, ETW_MAX_NAME)), '?');
    if (clean.size > 0)
        kept = put(catalog, &catalog->by_content, hash_text(buffer_text(&clean)), clean.data,
                   clean.size);
    buffer_release(&clean);
    return kept;
}

const char *etw_catalog_name(struct etw_catalog *catalog, struct text task, struct text opcode,
                             bool is_own_opcode)
{
    struct buffer name = {.limit = ETW_MAX_NAME};

    task = text_trim(task);
    opcode = text_trim(opcode);
    text_strip_prefix(&opcode, "win:");
    if (opcode.size > 0 && is_own_opcode)
        return etw_catalog_keep(catalog, opcode);
    buffer_add(&name, task);
    /* `ProcessStart` needs no `/Start`. */
    if (task.size > 0 && !text_is(opcode, "Info") &&
        !text_equal(text_skip(task, task.size - opcode.size), opcode))
        buffer_add_format(&name, "/%.*s", TEXT_ARGS(opcode));

    const char *kept = etw_catalog_keep(catalog, buffer_text(&name));
    buffer_release(&name);
    return kept;
}

/* --- Drafts --------------------------------------------------------------------------------- */

struct etw_field *etw_draft_add(struct etw_draft *draft, const char *name, unsigned depth)
{
    if (draft->count == ETW_MAX_FIELDS || depth > ETW_MAX_DEPTH) {
        draft->passed_limit = depth > ETW_MAX_DEPTH ? "8 levels" : "512 fields in a description";
        return NULL;
    }
    draft->fields[draft->count] = (struct etw_field){name};
    return &draft->fields[draft->count++];
}

void etw_draft_end_struct(struct etw_draft *draft, struct etw_field *structure)
{
    structure->inner_count = (uint16_t)(draft->fields + draft->count - structure - 1);
}

void etw_draft_refer(struct etw_draft *draft, struct etw_amount *amount, struct text name)
{
    for (size_t i = draft->count - 1; i-- > 0;) {
        if (text_alike(text_from(draft->fields[i].name), name)) {
            *amount = (struct etw_amount){ETW_IN_FIELD, (uint32_t)i};
            return;
        }
    }
    draft->fields[draft->count - 1].type = ETW_UNKNOWN;
}

/* --- Forms ---------------------------------------------------------------------------------- */

uint64_t etw_key(enum etl_kind kind, struct guid provider, uint16_t id, uint8_t version)
{
    return hash_pair(guid_hash(provider), (uint64_t)kind << 32 | (uint64_t)id << 8 | version);
}

uint64_t etw_key_of_name(struct guid provider, uint16_t id)
{
    return hash_pair(guid_hash(provider), (uint64_t)KEY_NAME << 32 | id);
}

uint64_t etw_key_of_provider(struct guid provider)
{
    return hash_pair(guid_hash(provider), (uint64_t)KEY_PROVIDER << 32);
}

const struct etw_form *etw_catalog_add(struct etw_catalog *catalog, uint64_t key,
                                       const struct etw_draft *draft)
{
    struct text fields = {(const char *)draft->fields, draft->count * sizeof *draft->fields};
    struct etw_form form = {draft->provider, draft->name, NULL, draft->count, draft->passed_limit};

    if (draft->count > 0 && !(form.fields = put(catalog, &catalog->by_content, hash_text(fields),
                                                fields.data, fields.size)))
        return NULL;
    return put(catalog, &catalog->by_key, key, &form, sizeof form);
}

bool etw_catalog_add_event(struct etw_catalog *catalog, const struct etl_record *event,
                           const struct etw_draft *draft)
{
    const struct etw_form names = {draft->provider, draft->name};
    const struct etw_form provider = {draft->provider};
    struct map *map = &catalog->by_key;
    struct guid guid = event->provider;
    uint16_t id = etl_record_number(event);

    return etw_catalog_add(catalog, etw_key(event->kind, guid, id, event->version), draft) &&
           put(catalog, map, etw_key_of_name(guid, id), &names, sizeof names) &&
           put(catalog, map, etw_key_of_provider(guid), &provider, sizeof provider) &&
           put(catalog, map,
               hash_pair(hash_text_lower(text_from(draft->provider)), KEY_PROVIDER_NAME), &guid,
               sizeof guid);
}

const struct etw_form *etw_catalog_find(const struct etw_catalog *catalog, uint64_t key)
{
    return get(catalog, key);
}

bool etw_catalog_find_provider(const struct etw_catalog *catalog, struct text name,
                               struct guid *provider)
{
    const struct guid *found = get(catalog, hash_pair(hash_text_lower(name), KEY_PROVIDER_NAME));

    if (found)
        *provider = *found;
    return found != NULL;
}
