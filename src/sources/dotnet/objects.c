#include "sources/dotnet/catalog.h"

static const struct counter_def gc[DOTNET_GC_COUNTERS] = {
    [DOTNET_GEN_0_COLLECTIONS] = {"Gen 0 Collections", COUNTER_RUNNING,
                                  "Collections so far, of any generation: GC.CollectionCount(0)."},
    [DOTNET_GEN_1_COLLECTIONS] = {"Gen 1 Collections", COUNTER_RUNNING,
                                  "Those of generation 1 or 2. Before .NET 9, since attaching."},
    [DOTNET_GEN_2_COLLECTIONS] = {"Gen 2 Collections", COUNTER_RUNNING,
                                  "Those of generation 2. Before .NET 9, since attaching."},
    [DOTNET_TOTAL_MEMORY] = {"Total Memory", COUNTER_VALUE,
                             "Taken by objects, live or not: GC.GetTotalMemory(false).",
                             UNIT_BYTES},
    [DOTNET_GEN_0_SIZE] = {"Gen 0 Heap Size", COUNTER_VALUE,
                           "Generation 0 after the last collection, gaps included.", UNIT_BYTES},
    [DOTNET_GEN_1_SIZE] = {"Gen 1 Heap Size", COUNTER_VALUE,
                           "Generation 1 after the last collection, gaps included.", UNIT_BYTES},
    [DOTNET_GEN_2_SIZE] = {"Gen 2 Heap Size", COUNTER_VALUE,
                           "Generation 2 after the last collection, gaps included.", UNIT_BYTES},
    [DOTNET_LARGE_SIZE] = {"Large Object Heap Size", COUNTER_VALUE,
                           "The heap of large objects after the last collection.", UNIT_BYTES},
    [DOTNET_PINNED_SIZE] = {"Pinned Object Heap Size", COUNTER_VALUE,
                            "The heap of pinned objects after the last collection.", UNIT_BYTES},
    [DOTNET_GEN_0_PROMOTED] = {"Bytes Promoted From Gen 0", COUNTER_VALUE,
                               "What of generation 0 survived the last collection.", UNIT_BYTES},
    [DOTNET_GEN_1_PROMOTED] = {"Bytes Promoted From Gen 1", COUNTER_VALUE,
                               "What of generation 1 survived the last collection.", UNIT_BYTES},
    [DOTNET_GEN_2_SURVIVED] = {"Bytes Survived Gen 2", COUNTER_VALUE,
                               "What of generation 2 survived the last collection.", UNIT_BYTES},
    [DOTNET_LARGE_SURVIVED] = {"Bytes Survived Large Object Heap", COUNTER_VALUE,
                               "The large objects that survived the last collection.", UNIT_BYTES},
    [DOTNET_PINNED_SURVIVED] = {"Bytes Survived Pinned Object Heap", COUNTER_VALUE,
                                "The pinned objects that survived the last collection.",
                                UNIT_BYTES},
    [DOTNET_PAUSE_TIME] = {"Pause Time", COUNTER_TALLY,
                           "How long collections have stopped the application's threads.",
                           UNIT_MILLISECONDS},
    [DOTNET_PAUSE_COUNT] = {"Pause Count", COUNTER_TALLY,
                            "How often they have. A background collection does so twice."},
};

static const struct counter_def allocations[] = {
    {"Allocated Memory", COUNTER_TALLY,
     "Allocated as this type. An estimate: the runtime names one type for every 100 KB.",
     UNIT_BYTES},
};

static const struct counter_def cpu[] = {
    [DOTNET_TOTAL_TIME] = {"Total % Used", COUNTER_BUSY,
                           "Processor time; 100 is all of the machine's processors."},
    [DOTNET_PRIVILEGED_TIME] = {"Privileged % Used", COUNTER_BUSY, "The part spent in the kernel."},
    [DOTNET_USER_TIME] = {"User % Used", COUNTER_BUSY, "The part spent in its own code."},
};

static const struct counter_def memory[DOTNET_MEMORY_COUNTERS] = {
    [DOTNET_WORKING_SET] = {"Working Set", COUNTER_VALUE, "Physical memory in use.", UNIT_BYTES},
    [DOTNET_PRIVATE_MEMORY] = {"Private Memory", COUNTER_VALUE,
                               "Committed memory that it cannot share.", UNIT_BYTES},
    [DOTNET_VIRTUAL_MEMORY] = {"Virtual Memory", COUNTER_VALUE, "Address space in use.",
                               UNIT_BYTES},
    [DOTNET_PAGED_MEMORY] = {"Paged Memory", COUNTER_VALUE, "Memory charged to the paging files.",
                             UNIT_BYTES},
    [DOTNET_SYSTEM_MEMORY] = {"System Memory", COUNTER_VALUE,
                              "Kernel memory held for it that can be paged out.", UNIT_BYTES},
    [DOTNET_NONPAGED_MEMORY] = {"Non-Paged System Memory", COUNTER_VALUE,
                                "Kernel memory held for it that cannot be paged out.", UNIT_BYTES},
};

const struct schema dotnet_schemas[DOTNET_OBJECTS] = {
    [DOTNET_GC] = {".NET GC", "The garbage collector of each .NET application.", true, gc,
                   COUNT_OF(gc)},
    [DOTNET_ALLOCATIONS] = {".NET Allocations", "What each .NET application allocates, by type.",
                            true, allocations, COUNT_OF(allocations)},
    [DOTNET_CPU] = {".NET CPU", "The processor time of each .NET application.", true, cpu,
                    COUNT_OF(cpu)},
    [DOTNET_MEMORY] = {".NET Memory", "The memory of each .NET application's process.", true,
                       memory, COUNT_OF(memory)},
};
