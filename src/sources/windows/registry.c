#include "sources/registry.h"

#include "base/quantity.h"
#include "formats/perf_block.h"
#include "os/windows/win32.h"

#include <stdlib.h>

enum { FIRST_BYTES = 16 << 10, BUSY_TRIES = 20, BUSY_PAUSE_MS = 50, MAX_QUERY_LENGTH = 16383 };

struct registry {
    struct buffer block;
    size_t room; /* what was enough for the last block */
    bool is_used;
    wchar_t query[MAX_QUERY_LENGTH + 1];
};

struct registry *registry_open(struct error *err)
{
    struct registry *registry = calloc(1, sizeof *registry);

    if (!registry) {
        error_no_memory(err);
        return NULL;
    }
    registry->block.limit = PERF_BLOCK_MAX_SIZE;
    registry->room = FIRST_BYTES;
    return registry;
}

void registry_close(struct registry *registry)
{
    if (!registry)
        return;
    /* The first query opened it. This unloads every provider's DLL. */
    if (registry->is_used)
        RegCloseKey(HKEY_PERFORMANCE_DATA);
    buffer_release(&registry->block);
    free(registry);
}

/* Adds the value, offering *room bytes for it at first. These keys do not tell how much they need:
 * after ERROR_MORE_DATA the size means nothing. */
static bool add_value(HKEY key, const wchar_t *name, struct buffer *value, size_t *room,
                      struct error *err)
{
    size_t most = value->limit - value->size;

    for (int busy_tries = 0;;) {
        DWORD size = (DWORD)(*room < most ? *room : most);
        BYTE *data = (BYTE *)buffer_reserve(value, size);
        DWORD offered = size;

        if (!data)
            return error_no_memory(err);

        LSTATUS status = RegQueryValueExW(key, name, NULL, NULL, data, &size);
        if (status == ERROR_SUCCESS) {
            value->size += size < offered ? size : offered;
            return true;
        }
        if (status == ERROR_MORE_DATA && offered == most)
            return error_set(err, "its answer is larger than the limit of %s",
                             quantity_size(value->limit).string);
        if (status == ERROR_MORE_DATA)
            *room *= 2;
        else if (status == ERROR_BUSY && ++busy_tries < BUSY_TRIES)
            Sleep(BUSY_PAUSE_MS);
        else
            return error_win32(err, (DWORD)status, "Windows refuses");
    }
}

bool registry_query(struct registry *registry, const char *query, struct bytes *block,
                    struct error *err)
{
    size_t former_room = registry->room;

    if (!MultiByteToWideChar(CP_UTF8, 0, query, -1, registry->query, COUNT_OF(registry->query)))
        return error_set(err, "the query is longer than the limit of %d characters",
                         MAX_QUERY_LENGTH);
    registry->is_used = true;
    buffer_truncate(&registry->block, 0);
    if (!add_value(HKEY_PERFORMANCE_DATA, registry->query, &registry->block, &registry->room,
                   err)) {
        /* A provider that is never satisfied must not cost the whole limit from then on. */
        buffer_release(&registry->block);
        registry->room = former_room;
        return error_wrap(err, "cannot read the performance data \"%.60s\"", query);
    }
    *block = bytes_from_text(buffer_text(&registry->block));
    return true;
}

static bool is_english_machine(void)
{
    return PRIMARYLANGID(GetUserDefaultUILanguage()) == LANG_ENGLISH &&
           PRIMARYLANGID(GetSystemDefaultUILanguage()) == LANG_ENGLISH;
}

bool registry_read_table(struct registry *registry, enum perf_table table, struct buffer *pairs,
                         struct error *err)
{
    bool is_local = table == PERF_TABLE_LOCAL_NAMES || table == PERF_TABLE_LOCAL_HELP;
    bool is_help = table == PERF_TABLE_HELP || table == PERF_TABLE_LOCAL_HELP;
    size_t room = is_help ? 4 << 20 : 1 << 20; /* what a server usually needs */

    if (is_local && is_english_machine())
        return true;
    registry->is_used = true;
    return add_value(is_local ? HKEY_PERFORMANCE_NLSTEXT : HKEY_PERFORMANCE_TEXT,
                     is_help ? L"Help" : L"Counter", pairs, &room, err) ||
           error_wrap(err, "cannot read the %s counter %s", is_local ? "local" : "English",
                      is_help ? "help" : "names");
}
