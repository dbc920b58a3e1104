#include "sources/windows/pdh/library.h"

#include "os/windows/win32.h"

#include <pdh.h>
#include <pdhmsg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <winperf.h>

enum { MAX_ANSWER_BYTES = 256 << 20 };

struct pdh {
    HMODULE library;
    struct buffer answer;
    struct buffer name;

    PDH_STATUS(WINAPI *enum_objects)(LPCWSTR, LPCWSTR, LPWSTR, DWORD *, DWORD, BOOL);
    PDH_STATUS(WINAPI *enum_items)
    (LPCWSTR, LPCWSTR, LPCWSTR, LPWSTR, DWORD *, LPWSTR, DWORD *, DWORD, DWORD);
    PDH_STATUS(WINAPI *open_query)(LPCWSTR, DWORD_PTR, PDH_HQUERY *);
    PDH_STATUS(WINAPI *close_query)(PDH_HQUERY);
    PDH_STATUS(WINAPI *add_english)(PDH_HQUERY, LPCWSTR, DWORD_PTR, PDH_HCOUNTER *);
    PDH_STATUS(WINAPI *add_local)(PDH_HQUERY, LPCWSTR, DWORD_PTR, PDH_HCOUNTER *);
    PDH_STATUS(WINAPI *get_info)(PDH_HCOUNTER, BOOLEAN, DWORD *, PDH_COUNTER_INFO_W *);
    PDH_STATUS(WINAPI *get_time_base)(PDH_HCOUNTER, LONGLONG *);
    PDH_STATUS(WINAPI *collect)(PDH_HQUERY);
    PDH_STATUS(WINAPI *get_value)(PDH_HCOUNTER, DWORD *, PDH_RAW_COUNTER *);
    PDH_STATUS(WINAPI *get_array)(PDH_HCOUNTER, DWORD *, DWORD *, PDH_RAW_COUNTER_ITEM_W *);
};

static const struct {
    const char *name;
    size_t offset;
} functions[] = {
    {"PdhEnumObjectsW", offsetof(struct pdh, enum_objects)},
    {"PdhEnumObjectItemsW", offsetof(struct pdh, enum_items)},
    {"PdhOpenQueryW", offsetof(struct pdh, open_query)},
    {"PdhCloseQuery", offsetof(struct pdh, close_query)},
    {"PdhAddEnglishCounterW", offsetof(struct pdh, add_english)},
    {"PdhAddCounterW", offsetof(struct pdh, add_local)},
    {"PdhGetCounterInfoW", offsetof(struct pdh, get_info)},
    {"PdhGetCounterTimeBase", offsetof(struct pdh, get_time_base)},
    {"PdhCollectQueryData", offsetof(struct pdh, collect)},
    {"PdhGetRawCounterValue", offsetof(struct pdh, get_value)},
    {"PdhGetRawCounterArrayW", offsetof(struct pdh, get_array)},
};

/* Wine's pdh.dll exports everything, but most of it ends the program when called. Wine marks its
 * own DLLs just after the DOS header. */
static bool is_wines_own(HMODULE library)
{
    static const char mark[] = "Wine builtin DLL";

    return memcmp((const char *)library + sizeof(IMAGE_DOS_HEADER), mark, sizeof mark) == 0;
}

static bool load(struct pdh *pdh, struct error *err)
{
    if (!(pdh->library = win32_load_system_library("pdh.dll", err)))
        return false;
    if (is_wines_own(pdh->library))
        return error_set(err, "pdh.dll is Wine's, which cannot give raw values");
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (!win32_find_function(pdh->library, functions[i].name,
                                 (char *)pdh + functions[i].offset))
            return error_set(err, "pdh.dll has no %s", functions[i].name);
    }
    return true;
}

struct pdh *pdh_open(struct error *err)
{
    struct pdh *pdh = calloc(1, sizeof *pdh);

    if (!pdh) {
        error_no_memory(err);
        return NULL;
    }
    pdh->answer.limit = MAX_ANSWER_BYTES;
    pdh->name.limit = 3 * (size_t)PDH_MAX_COUNTER_PATH;
    if (load(pdh, err))
        return pdh;
    pdh_close(pdh);
    return NULL;
}

void pdh_close(struct pdh *pdh)
{
    if (!pdh)
        return;
    if (pdh->library)
        FreeLibrary(pdh->library);
    buffer_release(&pdh->answer);
    buffer_release(&pdh->name);
    free(pdh);
}

/* Each answer takes two calls, and the first must offer no room at all: after a size that is merely
 * too small, neither the status nor the size that comes back can be relied on. This makes the room
 * for the second, or gives NULL. */
static void *room_for(struct pdh *pdh, PDH_STATUS first_status, size_t size)
{
    buffer_truncate(&pdh->answer, 0);
    return (DWORD)first_status == PDH_MORE_DATA ? buffer_reserve(&pdh->answer, size) : NULL;
}

static void add_list(struct buffer *names, const wchar_t *list, size_t length)
{
    for (size_t at = 0; at < length && list[at] != L'\0';) {
        size_t name_length = wcsnlen(list + at, length - at);

        win32_add_wide(names, list + at, name_length);
        buffer_add_byte(names, '\0');
        at += name_length + 1;
    }
}

bool pdh_list_objects(struct pdh *pdh, struct buffer *names, struct error *err)
{
    DWORD length = 0;
    PDH_STATUS status = pdh->enum_objects(NULL, NULL, NULL, &length, PERF_DETAIL_WIZARD, TRUE);
    wchar_t *list = room_for(pdh, status, length * sizeof *list);

    if (list)
        status = pdh->enum_objects(NULL, NULL, list, &length, PERF_DETAIL_WIZARD, FALSE);
    if (!list || status != ERROR_SUCCESS)
        return error_set(err, "PDH cannot list its objects (status 0x%08lX)", (DWORD)status);
    add_list(names, list, length);
    return true;
}

bool pdh_list_counters(struct pdh *pdh, const char *object, struct buffer *names,
                       bool *has_instances)
{
    wchar_t *wide = win32_widen(text_from(object));
    DWORD length = 0;
    DWORD instances_length = 0;

    if (!wide)
        return false;

    PDH_STATUS status = pdh->enum_items(NULL, NULL, wide, NULL, &length, NULL, &instances_length,
                                        PERF_DETAIL_WIZARD, 0);
    wchar_t *list = room_for(pdh, status, ((size_t)length + instances_length) * sizeof *list);
    /* With no instance just now the list is empty, but it still has a length. */
    *has_instances = instances_length > 0;
    if (list)
        status =
            pdh->enum_items(NULL, NULL, wide, list, &length, *has_instances ? list + length : NULL,
                            &instances_length, PERF_DETAIL_WIZARD, 0);
    free(wide);
    if (!list || status != ERROR_SUCCESS)
        return false;
    add_list(names, list, length);
    return true;
}

struct pdh_query *pdh_query_open(struct pdh *pdh)
{
    PDH_HQUERY query;

    return pdh->open_query(NULL, 0, &query) == ERROR_SUCCESS ? query : NULL;
}

void pdh_query_close(struct pdh *pdh, struct pdh_query *query)
{
    if (query)
        pdh->close_query(query);
}

struct pdh_counter *pdh_add(struct pdh *pdh, struct pdh_query *query, struct text path,
                            bool is_english)
{
    wchar_t *wide = win32_widen(path);
    PDH_HCOUNTER counter = NULL;

    if (wide &&
        (is_english ? pdh->add_english : pdh->add_local)(query, wide, 0, &counter) != ERROR_SUCCESS)
        counter = NULL;
    free(wide);
    return counter;
}

bool pdh_describe(struct pdh *pdh, struct pdh_counter *counter, struct counter_def *def,
                  struct buffer *help)
{
    DWORD size = 0;
    LONGLONG time_base;
    PDH_STATUS status = pdh->get_info(counter, TRUE, &size, NULL);
    PDH_COUNTER_INFO_W *info = room_for(pdh, status, size);

    if (!info || pdh->get_info(counter, TRUE, &size, info) != ERROR_SUCCESS)
        return false;
    def->type = info->dwType;
    /* It fails for a type that has no use for one. */
    if (pdh->get_time_base(counter, &time_base) == ERROR_SUCCESS && time_base > 0)
        def->frequency = (uint64_t)time_base;
    if (info->szExplainText)
        win32_add_wide_string(help, info->szExplainText);
    return true;
}

bool pdh_collect(struct pdh *pdh, struct pdh_query *query)
{
    return pdh->collect(query) == ERROR_SUCCESS;
}

/* Its time stamp is in local time, and is not used. */
static struct cell cell_of(const PDH_RAW_COUNTER *raw)
{
    if (raw->CStatus != PDH_CSTATUS_VALID_DATA && raw->CStatus != PDH_CSTATUS_NEW_DATA)
        return (struct cell){0};
    return (struct cell){(uint64_t)raw->FirstValue, (uint64_t)raw->SecondValue, raw->MultiCount,
                         .is_present = true};
}

struct cell pdh_cell(struct pdh *pdh, struct pdh_counter *counter)
{
    PDH_RAW_COUNTER raw;

    return pdh->get_value(counter, NULL, &raw) == ERROR_SUCCESS ? cell_of(&raw) : (struct cell){0};
}

void pdh_add_cells(struct pdh *pdh, struct pdh_counter *counter, struct columns *columns)
{
    DWORD size = 0;
    DWORD count = 0;
    PDH_STATUS status = pdh->get_array(counter, &size, &count, NULL);
    PDH_RAW_COUNTER_ITEM_W *items = room_for(pdh, status, size);

    if (!items || pdh->get_array(counter, &size, &count, items) != ERROR_SUCCESS)
        return;
    for (DWORD i = 0; i < count; i++) {
        buffer_truncate(&pdh->name, 0);
        if (items[i].szName)
            win32_add_wide_string(&pdh->name, items[i].szName);
        columns_add(columns, buffer_text(&pdh->name), cell_of(&items[i].RawValue));
    }
}
