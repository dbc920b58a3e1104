/* A stand-in for pdh.dll that keeps to Microsoft's documentation of each call, at its strictest:
 * lists are in the machine's language, namesakes come without `#n`, and a buffer that is too small
 * but not empty is an invalid argument.
 *
 * Its data is the stage's pdh.tsv, in UTF-16: a line for each value, object by object, with the
 * columns of `enum field`. A query's first collection gives sample 0, and all later ones sample 1.
 */
#include "stage.h"

#include <pdh.h>
#include <pdhmsg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define NO_INSTANCE L"-"

enum field {
    OBJECT,
    LOCAL_OBJECT,
    COUNTER,
    LOCAL_COUNTER,
    TYPE,
    TIME_BASE,
    SAMPLE,
    INSTANCE,
    STATUS,
    FIRST,
    SECOND,
    FIELD_COUNT,
};

enum { MAX_LINES = 8192, MAX_COUNTERS = 256 };

struct line {
    const wchar_t *fields[FIELD_COUNT];
};

struct counter {
    const struct query *query;
    const struct line *line; /* its first */
};

struct query {
    int sample; /* -1 before the first collection */
    struct counter counters[MAX_COUNTERS];
    size_t count;
};

/* Ended by a line without fields. */
static const struct line *lines(void)
{
    static struct line all[MAX_LINES + 1];
    static wchar_t *text;
    DWORD size;

    if (text || !(text = stage_read(L"pdh.tsv", &size)))
        return all;

    wchar_t *at = text;
    for (size_t i = 0; *at && i < (size_t)MAX_LINES * FIELD_COUNT; i++) {
        all[i / FIELD_COUNT].fields[i % FIELD_COUNT] = at;
        at += wcscspn(at, L"\t\n");
        *at++ = L'\0';
    }
    return all;
}

static bool is(const struct line *line, enum field field, const wchar_t *text)
{
    return wcscmp(line->fields[field], text) == 0;
}

static LONGLONG number(const struct line *line, enum field field)
{
    return wcstoll(line->fields[field], NULL, 10);
}

static PDH_STATUS check_room(DWORD *room, size_t needed)
{
    DWORD status = *room >= needed ? ERROR_SUCCESS
                   : *room == 0    ? PDH_MORE_DATA
                                   : PDH_INVALID_ARGUMENT;

    *room = (DWORD)needed;
    return (PDH_STATUS)status;
}

static bool is_listed(const wchar_t *list, const wchar_t *name)
{
    for (; *list; list += wcslen(list) + 1) {
        if (wcscmp(list, name) == 0)
            return true;
    }
    return false;
}

/* The distinct values of a field, in the lines of one object or of all. */
static PDH_STATUS list(const wchar_t *object, enum field field, wchar_t *out, DWORD *room)
{
    wchar_t names[16384] = {0};
    size_t length = 0;

    for (const struct line *line = lines(); line->fields[0]; line++) {
        const wchar_t *name = line->fields[field];

        if ((object && !is(line, LOCAL_OBJECT, object)) || is_listed(names, name))
            continue;
        wmemcpy(names + length, name, wcslen(name));
        length += wcslen(name) + 1;
    }
    if (length == 0)
        return (PDH_STATUS)PDH_CSTATUS_NO_OBJECT;

    PDH_STATUS status = check_room(room, is_listed(names, NO_INSTANCE) ? 0 : length + 1);
    if (status == ERROR_SUCCESS && *room > 0)
        wmemcpy(out, names, *room);
    return status;
}

PDH_FUNCTION PdhEnumObjectsW(LPCWSTR source, LPCWSTR machine, LPWSTR objects, DWORD *room,
                             DWORD detail, BOOL refresh)
{
    (void)detail;
    if (source || machine)
        return (PDH_STATUS)PDH_CSTATUS_NO_MACHINE;
    if (refresh)
        stage_log("pdh-refresh", L"");
    return list(NULL, LOCAL_OBJECT, objects, room);
}

PDH_FUNCTION PdhEnumObjectItemsW(LPCWSTR source, LPCWSTR machine, LPCWSTR object, LPWSTR counters,
                                 DWORD *counters_room, LPWSTR instances, DWORD *instances_room,
                                 DWORD detail, DWORD flags)
{
    (void)detail;
    if (source || machine || flags)
        return (PDH_STATUS)PDH_INVALID_ARGUMENT;

    PDH_STATUS first = list(object, LOCAL_COUNTER, counters, counters_room);
    PDH_STATUS second = list(object, INSTANCE, instances, instances_room);
    return first != ERROR_SUCCESS ? first : second;
}

PDH_FUNCTION PdhOpenQueryW(LPCWSTR source, DWORD_PTR user_data, PDH_HQUERY *handle)
{
    struct query *query = source ? NULL : calloc(1, sizeof *query);

    (void)user_data;
    if (!query)
        return (PDH_STATUS)PDH_INVALID_ARGUMENT;
    query->sample = -1;
    *handle = query;
    return ERROR_SUCCESS;
}

PDH_FUNCTION PdhCloseQuery(PDH_HQUERY query)
{
    free(query);
    return ERROR_SUCCESS;
}

static PDH_STATUS add(struct query *query, const wchar_t *path, enum field object,
                      enum field counter, PDH_HCOUNTER *handle)
{
    wchar_t own[PDH_MAX_COUNTER_PATH];

    for (const struct line *line = lines(); line->fields[0]; line++) {
        swprintf(own, ARRAYSIZE(own), L"\\%ls%ls\\%ls", line->fields[object],
                 is(line, INSTANCE, NO_INSTANCE) ? L"" : L"(*)", line->fields[counter]);
        if (_wcsicmp(own, path) == 0 && query->count < MAX_COUNTERS) {
            query->counters[query->count] = (struct counter){query, line};
            *handle = &query->counters[query->count++];
            return ERROR_SUCCESS;
        }
    }
    return (PDH_STATUS)PDH_CSTATUS_NO_COUNTER;
}

PDH_FUNCTION PdhAddEnglishCounterW(PDH_HQUERY query, LPCWSTR path, DWORD_PTR user_data,
                                   PDH_HCOUNTER *handle)
{
    (void)user_data;
    return add(query, path, OBJECT, COUNTER, handle);
}

PDH_FUNCTION PdhAddCounterW(PDH_HQUERY query, LPCWSTR path, DWORD_PTR user_data,
                            PDH_HCOUNTER *handle)
{
    (void)user_data;
    return add(query, path, LOCAL_OBJECT, LOCAL_COUNTER, handle);
}

PDH_FUNCTION PdhGetCounterInfoW(PDH_HCOUNTER handle, BOOLEAN with_help, DWORD *room,
                                PDH_COUNTER_INFO_W *info)
{
    const struct counter *counter = handle;
    PDH_STATUS status = check_room(room, sizeof *info);

    if (status == ERROR_SUCCESS)
        *info = (PDH_COUNTER_INFO_W){.dwLength = *room,
                                     .dwType = (DWORD)number(counter->line, TYPE),
                                     .szExplainText = with_help ? L"Explained by PDH." : NULL};
    return status;
}

PDH_FUNCTION PdhGetCounterTimeBase(PDH_HCOUNTER handle, LONGLONG *time_base)
{
    const struct counter *counter = handle;

    *time_base = number(counter->line, TIME_BASE);
    return *time_base ? ERROR_SUCCESS : (PDH_STATUS)PDH_INVALID_ARGUMENT;
}

PDH_FUNCTION PdhCollectQueryData(PDH_HQUERY handle)
{
    struct query *query = handle;

    if (query->count == 0 || stage_has(L"pdh-no-data"))
        return (PDH_STATUS)PDH_NO_DATA;
    for (size_t i = 0; i < query->count; i++)
        stage_log("pdh-collect", query->counters[i].line->fields[COUNTER]);
    query->sample = query->sample < 0 ? 0 : 1;
    return ERROR_SUCCESS;
}

/* The counter's next value from this line on, or NULL. */
static const struct line *find_value(const struct counter *counter, const struct line *line)
{
    for (; line->fields[0] && is(line, OBJECT, counter->line->fields[OBJECT]); line++) {
        if (is(line, COUNTER, counter->line->fields[COUNTER]) &&
            number(line, SAMPLE) == counter->query->sample)
            return line;
    }
    return NULL;
}

static const struct line *first_value(const struct counter *counter)
{
    return find_value(counter, counter->line);
}

static PDH_RAW_COUNTER raw_of(const struct line *line)
{
    return (PDH_RAW_COUNTER){.CStatus = (DWORD)number(line, STATUS),
                             .FirstValue = number(line, FIRST),
                             .SecondValue = number(line, SECOND),
                             .MultiCount = 1};
}

PDH_FUNCTION PdhGetRawCounterValue(PDH_HCOUNTER handle, DWORD *type, PDH_RAW_COUNTER *raw)
{
    const struct line *line = first_value(handle);

    if (!line || !is(line, INSTANCE, NO_INSTANCE))
        return (PDH_STATUS)PDH_INVALID_ARGUMENT;
    if (type)
        *type = (DWORD)number(line, TYPE);
    *raw = raw_of(line);
    return ERROR_SUCCESS;
}

PDH_FUNCTION PdhGetRawCounterArrayW(PDH_HCOUNTER handle, DWORD *room, DWORD *count,
                                    PDH_RAW_COUNTER_ITEM_W *items)
{
    const struct line *first = first_value(handle);

    *count = 0;
    for (const struct line *line = first; line; line = find_value(handle, line + 1))
        ++*count;

    PDH_STATUS status = check_room(room, *count * sizeof *items);
    if (status != ERROR_SUCCESS)
        return status;
    for (const struct line *line = first; line; line = find_value(handle, line + 1))
        *items++ = (PDH_RAW_COUNTER_ITEM_W){(wchar_t *)line->fields[INSTANCE], raw_of(line)};
    return ERROR_SUCCESS;
}
