/* The runtime's own events. A new version of one only adds fields at its end, so one list serves
 * all the versions that .NET Core has had. */
#include "formats/nettrace_kind.h"

/* clang-format off */
#define MEMBER(type, name) {{name, sizeof(name) - 1}, NETTRACE_##type}
/* clang-format on */
#define CLR MEMBER(U16, "ClrInstanceID")

static const struct nettrace_member bare[] = {CLR};
static const struct nettrace_member counted[] = {MEMBER(U32, "Count"), CLR};
static const struct nettrace_member reasoned[] = {MEMBER(U32, "Reason"), CLR};

static const struct nettrace_member gc_start[] = {
    MEMBER(U32, "Count"),
    MEMBER(U32, "Depth"),
    MEMBER(U32, "Reason"),
    MEMBER(U32, "Type"),
    CLR,
    MEMBER(U64, "ClientSequenceNumber"),
};

static const struct nettrace_member gc_end[] = {MEMBER(U32, "Count"), MEMBER(U32, "Depth"), CLR};

static const struct nettrace_member heap_stats[] = {
    MEMBER(U64, "GenerationSize0"),
    MEMBER(U64, "TotalPromotedSize0"),
    MEMBER(U64, "GenerationSize1"),
    MEMBER(U64, "TotalPromotedSize1"),
    MEMBER(U64, "GenerationSize2"),
    MEMBER(U64, "TotalPromotedSize2"),
    MEMBER(U64, "GenerationSize3"),
    MEMBER(U64, "TotalPromotedSize3"),
    MEMBER(U64, "FinalizationPromotedSize"),
    MEMBER(U64, "FinalizationPromotedCount"),
    MEMBER(U32, "PinnedObjectCount"),
    MEMBER(U32, "SinkBlockCount"),
    MEMBER(U32, "GCHandleCount"),
    CLR,
    MEMBER(U64, "GenerationSize4"),
    MEMBER(U64, "TotalPromotedSize4"),
};

static const struct nettrace_member new_segment[] = {MEMBER(U64, "Address"), MEMBER(U64, "Size"),
                                                     MEMBER(U32, "Type"), CLR};

static const struct nettrace_member old_segment[] = {MEMBER(U64, "Address"), CLR};

static const struct nettrace_member suspension[] = {MEMBER(U32, "Reason"), MEMBER(U32, "Count"),
                                                    CLR};

static const struct nettrace_member allocation_tick[] = {
    MEMBER(U32, "AllocationAmount"),   MEMBER(U32, "AllocationKind"), CLR,
    MEMBER(U64, "AllocationAmount64"), MEMBER(POINTER, "TypeID"),     MEMBER(STRING, "TypeName"),
    MEMBER(U32, "HeapIndex"),          MEMBER(POINTER, "Address"),    MEMBER(U64, "ObjectSize"),
};

static const struct nettrace_member allocation_sample[] = {
    MEMBER(U32, "AllocationKind"),    CLR,
    MEMBER(POINTER, "TypeID"),        MEMBER(STRING, "TypeName"),
    MEMBER(POINTER, "Address"),       MEMBER(U64, "ObjectSize"),
    MEMBER(U64, "SampledByteOffset"),
};

static const struct nettrace_member worker[] = {MEMBER(U32, "ActiveWorkerThreadCount"),
                                                MEMBER(U32, "RetiredWorkerThreadCount"), CLR};

static const struct nettrace_member adjustment[] = {MEMBER(DOUBLE, "AverageThroughput"),
                                                    MEMBER(U32, "NewWorkerThreadCount"),
                                                    MEMBER(U32, "Reason"), CLR};

static const struct nettrace_member exception[] = {
    MEMBER(STRING, "ExceptionType"), MEMBER(STRING, "ExceptionMessage"),
    MEMBER(POINTER, "ExceptionEIP"), MEMBER(U32, "ExceptionHRESULT"),
    MEMBER(U16, "ExceptionFlags"),   CLR,
};

static const struct nettrace_member contention_start[] = {
    MEMBER(U8, "ContentionFlags"),    CLR,
    MEMBER(POINTER, "LockID"),        MEMBER(POINTER, "AssociatedObjectID"),
    MEMBER(U64, "LockOwnerThreadID"),
};

static const struct nettrace_member contention_stop[] = {MEMBER(U8, "ContentionFlags"), CLR,
                                                         MEMBER(DOUBLE, "DurationNs")};

static const struct nettrace_member method_load[] = {
    MEMBER(U64, "MethodID"),           MEMBER(U64, "ModuleID"),
    MEMBER(U64, "MethodStartAddress"), MEMBER(U32, "MethodSize"),
    MEMBER(U32, "MethodToken"),        MEMBER(U32, "MethodFlags"),
    MEMBER(STRING, "MethodNamespace"), MEMBER(STRING, "MethodName"),
    MEMBER(STRING, "MethodSignature"), CLR,
};

static const struct nettrace_member jitting[] = {
    MEMBER(U64, "MethodID"),           MEMBER(U64, "ModuleID"),
    MEMBER(U32, "MethodToken"),        MEMBER(U32, "MethodILSize"),
    MEMBER(STRING, "MethodNamespace"), MEMBER(STRING, "MethodName"),
    MEMBER(STRING, "MethodSignature"), CLR,
};

static const struct nettrace_member module[] = {
    MEMBER(U64, "ModuleID"),
    MEMBER(U64, "AssemblyID"),
    MEMBER(U32, "ModuleFlags"),
    MEMBER(U32, "Reserved1"),
    MEMBER(STRING, "ModuleILPath"),
    MEMBER(STRING, "ModuleNativePath"),
    CLR,
};

static const struct nettrace_member assembly[] = {
    MEMBER(U64, "AssemblyID"),
    MEMBER(U64, "AppDomainID"),
    MEMBER(U64, "BindingID"),
    MEMBER(U32, "AssemblyFlags"),
    MEMBER(STRING, "FullyQualifiedAssemblyName"),
    CLR,
};

#define MEMBERS(list) list, COUNT_OF(list)

static const struct {
    uint32_t id;
    const char *name;
    const struct nettrace_member *members;
    size_t member_count;
} events[] = {
    {1, "GCStart", MEMBERS(gc_start)},
    {2, "GCEnd", MEMBERS(gc_end)},
    {3, "GCRestartEEEnd", MEMBERS(bare)},
    {4, "GCHeapStats", MEMBERS(heap_stats)},
    {5, "GCCreateSegment", MEMBERS(new_segment)},
    {6, "GCFreeSegment", MEMBERS(old_segment)},
    {7, "GCRestartEEBegin", MEMBERS(bare)},
    {8, "GCSuspendEEEnd", MEMBERS(bare)},
    {9, "GCSuspendEEBegin", MEMBERS(suspension)},
    {10, "GCAllocationTick", MEMBERS(allocation_tick)},
    {13, "GCFinalizersEnd", MEMBERS(counted)},
    {14, "GCFinalizersBegin", MEMBERS(bare)},
    {35, "GCTriggered", MEMBERS(reasoned)},
    {50, "ThreadPoolWorkerThreadStart", MEMBERS(worker)},
    {51, "ThreadPoolWorkerThreadStop", MEMBERS(worker)},
    {55, "ThreadPoolWorkerThreadAdjustmentAdjustment", MEMBERS(adjustment)},
    {57, "ThreadPoolWorkerThreadWait", MEMBERS(worker)},
    {80, "ExceptionThrown", MEMBERS(exception)},
    {81, "ContentionStart", MEMBERS(contention_start)},
    {91, "ContentionStop", MEMBERS(contention_stop)},
    {143, "MethodLoadVerbose", MEMBERS(method_load)},
    {145, "MethodJittingStarted", MEMBERS(jitting)},
    {152, "ModuleLoad", MEMBERS(module)},
    {154, "AssemblyLoad", MEMBERS(assembly)},
    {303, "AllocationSampled", MEMBERS(allocation_sample)},
};

void nettrace_kind_look_up(struct nettrace_kind *kind)
{
    for (size_t i = 0; kind->is_of_runtime && i < COUNT_OF(events); i++) {
        if (events[i].id == kind->id) {
            kind->name = text_from(events[i].name);
            kind->members = events[i].members;
            kind->member_count = events[i].member_count;
        }
    }
}
