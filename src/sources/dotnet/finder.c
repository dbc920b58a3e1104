#include "sources/dotnet/finder.h"

/* Any process may yet start a runtime, or turn into one by exec; but most that do so are young. So
 * each is looked at again after half its age. */
enum { MIN_PAUSE_MS = 100, MAX_PAUSE_MS = 30000 };

#define TAKEN UINT64_MAX

struct candidate {
    uint32_t pid;
    uint64_t listed_in; /* the last scan that saw it */
    uint64_t first_ms;
    uint64_t next_ms; /* or TAKEN */
};

void dotnet_finder_release(struct dotnet_finder *finder)
{
    keyed_list_release(&finder->candidates);
}

static void note_listed(void *context, uint32_t pid)
{
    struct dotnet_finder *finder = context;
    struct candidate *candidate = keyed_list_find(&finder->candidates, pid);

    if (!candidate && !(candidate = keyed_list_add(&finder->candidates, pid, sizeof *candidate)))
        return;
    candidate->pid = pid;
    candidate->listed_in = finder->scans;
}

static bool is_listed(void *context, void *item)
{
    const struct dotnet_finder *finder = context;
    const struct candidate *candidate = item;

    return candidate->listed_in == finder->scans;
}

static void put_off(struct candidate *candidate, uint64_t now_ms)
{
    if (candidate->next_ms == 0)
        candidate->first_ms = now_ms;

    uint64_t pause_ms = MIN_PAUSE_MS + (now_ms - candidate->first_ms) / 2;
    candidate->next_ms = now_ms + (pause_ms < MAX_PAUSE_MS ? pause_ms : MAX_PAUSE_MS);
}

bool dotnet_finder_scan(struct dotnet_finder *finder, struct dotnet_system *system, uint64_t now_ms,
                        bool (*take)(void *context, struct dotnet_process *process), void *context,
                        struct error *err)
{
    finder->scans++;
    if (!dotnet_system_list(system, note_listed, finder, err))
        return false;
    keyed_list_sweep(&finder->candidates, is_listed, finder);
    for (size_t i = 0; i < finder->candidates.count; i++) {
        struct candidate *candidate = keyed_list_at(&finder->candidates, i);

        if (candidate->next_ms > now_ms)
            continue;

        struct dotnet_process *process = dotnet_process_open(system, candidate->pid);
        if (process && take(context, process))
            candidate->next_ms = TAKEN;
        else
            put_off(candidate, now_ms);
    }
    return true;
}

void dotnet_finder_forget(struct dotnet_finder *finder, uint32_t pid)
{
    struct candidate *candidate = keyed_list_find(&finder->candidates, pid);

    if (candidate)
        candidate->next_ms = 0;
}
