/* Picks the .NET processes out of all, without looking at each one every time. Start as `{0}`. */
#pragma once
#include "base/keyed_list.h"
#include "sources/dotnet/process.h"

struct dotnet_finder {
    struct keyed_list candidates; /* by pid */
    uint64_t scans;
};

void dotnet_finder_release(struct dotnet_finder *finder);

/* Hands over each that is new. One that `take` refuses, and so closes, is offered again later. */
bool dotnet_finder_scan(struct dotnet_finder *finder, struct dotnet_system *system, uint64_t now_ms,
                        bool (*take)(void *context, struct dotnet_process *process), void *context,
                        struct error *err);
/* For one that was taken and has ended: its pid may be another's by now. */
void dotnet_finder_forget(struct dotnet_finder *finder, uint32_t pid);
