/* Usage: call_provider DLL QUERY...
 *
 * Calls a counter DLL as Windows does, and prints for each query: its objects, its bytes, its
 * instances, whether 8 bytes less are refused properly, and the bytes and handles that leak. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>
#include <winperf.h>

enum { ROOM = 1 << 16, FILLER = 0xA5, REPEATS = 20, MAX_HEAPS = 32, HANDLE_PROBES = 64 };

struct answer {
    DWORD status;
    DWORD size;
    DWORD count;
    bool is_tidy; /* the pointer moved by the size, and nothing past it was written */
};

static PM_OPEN_PROC *open_provider;
static PM_COLLECT_PROC *collect;
static PM_CLOSE_PROC *close_provider;
static union {
    PERF_OBJECT_TYPE object;
    BYTE bytes[ROOM];
} buffer;

static struct answer ask(wchar_t *query, DWORD room)
{
    struct answer answer = {.size = room, .count = 77};
    void *at = memset(&buffer, FILLER, ROOM);

    answer.status = collect(query, &at, &answer.size, &answer.count);
    answer.is_tidy = at == buffer.bytes + answer.size;
    for (size_t i = answer.size; i < ROOM; i++)
        answer.is_tidy &= buffer.bytes[i] == FILLER;
    return answer;
}

static long long heap_in_use(void)
{
    HANDLE heaps[MAX_HEAPS];
    long long size = 0;

    for (DWORD i = GetProcessHeaps(MAX_HEAPS, heaps); i-- > 0;) {
        for (PROCESS_HEAP_ENTRY entry = {0}; HeapWalk(heaps[i], &entry);)
            size += entry.wFlags & PROCESS_HEAP_ENTRY_BUSY ? entry.cbData : 0;
    }
    return size;
}

/* Wine does not count handles, but they are small multiples of 4. */
static long long handles_in_use(void)
{
    long long count = 0;
    DWORD flags;

    for (uintptr_t i = 1; i <= HANDLE_PROBES; i++)
        count += GetHandleInformation((HANDLE)(4 * i), &flags);
    return count;
}

static void run_session(wchar_t *query)
{
    open_provider(NULL);
    ask(query, 0);
    ask(query, ROOM);
    close_provider();
}

static bool probe(wchar_t *query)
{
    run_session(query);

    long long heap = heap_in_use(), handles = handles_in_use();
    for (int i = 0; i < REPEATS; i++)
        run_session(query);
    heap = heap_in_use() - heap;
    handles = handles_in_use() - handles;

    DWORD open_status = open_provider(NULL);
    struct answer whole = ask(query, ROOM);
    long instances = whole.count ? buffer.object.NumInstances : 0;
    struct answer exact = ask(query, whole.size);
    struct answer cut = ask(query, whole.size ? whole.size - 8 : 0);
    bool is_refused = cut.status == ERROR_MORE_DATA && cut.size == 0 && cut.count == 0;

    printf("{\"objects\": %lu, \"bytes\": %lu, \"instances\": %ld, \"more data\": %d, "
           "\"leaked\": [%lld, %lld]}\n",
           whole.count, whole.size, instances, is_refused, heap, handles);
    return !open_status && !whole.status && !exact.status && exact.size == whole.size &&
           whole.is_tidy && exact.is_tidy && cut.is_tidy && !close_provider();
}

static bool find(HMODULE library, const char *name, void *pointer_address)
{
    FARPROC function = GetProcAddress(library, name);

    memcpy(pointer_address, &function, sizeof function);
    return function;
}

int main(int count, char **words)
{
    HMODULE library = count > 1 ? LoadLibraryA(words[1]) : NULL;
    wchar_t query[MAX_PATH];

    if (!library || !find(library, "tacho_provider_open", &open_provider) ||
        !find(library, "tacho_provider_collect", &collect) ||
        !find(library, "tacho_provider_close", &close_provider))
        return 2;
    for (int i = 2; i < count; i++) {
        if (!MultiByteToWideChar(CP_ACP, 0, words[i], -1, query, MAX_PATH) || !probe(query))
            return 1;
    }
    return !FreeLibrary(library);
}
