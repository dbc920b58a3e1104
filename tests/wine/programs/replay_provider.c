/* A counter DLL that replays recorded blocks through the real registry call.
 *
 * For each index in the query it gives the objects of the stage's INDEX.bin, which INDEX.next then
 * replaces. While the stage has `generous` it gives all that it has, and while it has `hang` it
 * does not return. Wine loads it anew for every query, so it can remember nothing itself.
 *
 * It makes up for two things that Wine 8 does differently from Windows. Wine passes a pointer that
 * is 88 bytes past the end of the header, and puts its own clocks in the header. The one in
 * 100 ns it writes only afterwards, so that is left for staged_windows.c to restore. */
#include "stage.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <winperf.h>

enum { MAX_BLOCKS = 64 };

struct recording {
    unsigned long index;
    PERF_DATA_BLOCK *block;
    DWORD size; /* of its objects */
};

__declspec(dllexport) PM_OPEN_PROC replay_open;
__declspec(dllexport) PM_COLLECT_PROC replay_collect;
__declspec(dllexport) PM_CLOSE_PROC replay_close;

/* NOLINTNEXTLINE(readability-non-const-parameter): Windows gives the signature */
DWORD WINAPI replay_open(LPWSTR context)
{
    (void)context;
    return ERROR_SUCCESS;
}

DWORD WINAPI replay_close(void)
{
    return ERROR_SUCCESS;
}

static bool is_asked_for(const wchar_t *query, unsigned long index)
{
    if (wcscmp(query, L"Global") == 0 || stage_has(L"generous"))
        return true;
    for (wchar_t *end;; query = end) {
        unsigned long asked = wcstoul(query, &end, 10);

        if (end == query || asked == index)
            return end != query;
    }
}

static size_t load_recordings(const wchar_t *query, struct recording recordings[MAX_BLOCKS])
{
    wchar_t pattern[MAX_PATH];
    WIN32_FIND_DATAW file;
    size_t count = 0;
    HANDLE search =
        stage_path(L"*.bin", pattern) ? FindFirstFileW(pattern, &file) : INVALID_HANDLE_VALUE;

    if (search == INVALID_HANDLE_VALUE)
        return 0;
    do {
        struct recording *recording = &recordings[count];

        recording->index = wcstoul(file.cFileName, NULL, 10);
        if (is_asked_for(query, recording->index) &&
            (recording->block = stage_read(file.cFileName, &recording->size))) {
            recording->size -= recording->block->HeaderLength;
            count++;
        }
    } while (count < MAX_BLOCKS && FindNextFileW(search, &file));
    FindClose(search);
    return count;
}

static void advance(unsigned long index)
{
    wchar_t name[32];
    wchar_t next[MAX_PATH];
    wchar_t current[MAX_PATH];

    swprintf(name, ARRAYSIZE(name), L"%lu.next", index);
    stage_path(name, next);
    swprintf(name, ARRAYSIZE(name), L"%lu.bin", index);
    stage_path(name, current);
    MoveFileExW(next, current, MOVEFILE_REPLACE_EXISTING);
}

static PERF_DATA_BLOCK *find_header(char *objects)
{
    char *header = objects - sizeof(PERF_DATA_BLOCK);

    while (memcmp(header, L"PERF", 4 * sizeof(wchar_t)) != 0)
        header -= 8;
    return (void *)header;
}

static void replay(const struct recording *recording, PERF_DATA_BLOCK *header, char *out)
{
    const PERF_DATA_BLOCK *block = recording->block;
    wchar_t time[32];

    memcpy(out, (const char *)block + block->HeaderLength, recording->size);
    header->PerfTime = block->PerfTime;
    header->PerfFreq = block->PerfFreq;
    swprintf(time, ARRAYSIZE(time), L"%lld", block->PerfTime100nSec.QuadPart);
    SetEnvironmentVariableW(STAGE_TIME_VARIABLE, time);
    advance(recording->index);
}

DWORD WINAPI replay_collect(LPWSTR query, void **data, DWORD *size, DWORD *object_count)
{
    struct recording recordings[MAX_BLOCKS];
    DWORD room = *size;
    DWORD needed = 0;

    stage_log("collect", query);
    while (stage_has(L"hang"))
        Sleep(10);

    size_t count = load_recordings(query, recordings);
    for (size_t i = 0; i < count; i++)
        needed += recordings[i].size;
    *size = *object_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (needed <= room) {
            PERF_DATA_BLOCK *header = find_header(*data);

            replay(&recordings[i], header, (char *)header + header->TotalByteLength + *size);
            *size += recordings[i].size;
            *object_count += recordings[i].block->NumObjectTypes;
        }
        free(recordings[i].block);
    }
    *data = (char *)*data + *size;
    return needed <= room ? ERROR_SUCCESS : ERROR_MORE_DATA;
}
