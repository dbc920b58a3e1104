/* The payloads of the events in known.c, which alone includes this. */
#pragma once
#include "formats/etw/form.h"

/* clang-format off */

/* --- The network ---------------------------------------------------------------------------- */

#define ENDS(address_type, address_meaning) \
    {"PID", ETW_U32}, {"size", ETW_U32}, \
    {"daddr", address_type, address_meaning}, {"saddr", address_type, address_meaning}, \
    {"dport", ETW_U16, ETW_AS_PORT}, {"sport", ETW_U16, ETW_AS_PORT}
#define ENDS_4 ENDS(ETW_U32, ETW_AS_IPV4)
#define ENDS_6 ENDS(ETW_BINARY, ETW_AS_IPV6)
#define TIMES {"startime", ETW_U32}, {"endtime", ETW_U32}
#define OPTIONS \
    {"mss", ETW_U16}, {"sackopt", ETW_U16}, {"tsopt", ETW_U16}, {"wsopt", ETW_U16}, \
    {"rcvwin", ETW_U32}, {"rcvwinscale", ETW_I16}, {"sndwinscale", ETW_I16}
#define SEQUENCE {"seqnum", ETW_U32}, {"connid", ETW_U32}

static const struct etw_field packet_4[] = {ENDS_4, SEQUENCE};
static const struct etw_field packet_6[] = {ENDS_6, SEQUENCE};
static const struct etw_field send_4[] = {ENDS_4, TIMES, SEQUENCE};
static const struct etw_field send_6[] = {ENDS_6, TIMES, SEQUENCE};
static const struct etw_field connect_4[] = {ENDS_4, OPTIONS, SEQUENCE};
static const struct etw_field connect_6[] = {ENDS_6, OPTIONS, SEQUENCE};
static const struct etw_field network_failure[] = {{"Proto", ETW_U16}, {"FailureCode", ETW_U16}};

/* --- The kernel's logger -------------------------------------------------------------------- */

static const struct etw_field log_header[] = {
    {"BufferSize", ETW_U32}, {NULL, ETW_U32}, {"ProviderVersion", ETW_U32},
    {"NumberOfProcessors", ETW_U32}, {"EndTime", ETW_FILETIME}, {"TimerResolution", ETW_U32},
    {"MaxFileSize", ETW_U32}, {"LogFileMode", ETW_U32}, {"BuffersWritten", ETW_U32},
    {NULL, ETW_U32}, {"PointerSize", ETW_U32}, {"EventsLost", ETW_U32}, {"CPUSpeed", ETW_U32},
};

static const struct etw_field process[] = {
    {NULL, ETW_POINTER}, {"ProcessID", ETW_U32}, {"ParentProcessID", ETW_U32},
    {"SessionID", ETW_U32}, {"ExitStatus", ETW_I32}, {NULL, ETW_POINTER, .since = 3},
    {"Flags", ETW_U32, .since = 4}, {"UserSID", ETW_TOKEN_SID}, {"ImageName", ETW_ANSI},
    {"CommandLine", ETW_UTF16, .since = 2},
};

#define STACKS \
    {"ProcessID", ETW_U32}, {"ThreadID", ETW_U32}, {"StackBase", ETW_POINTER}, \
    {"StackLimit", ETW_POINTER}, {"UserStackBase", ETW_POINTER}, {"UserStackLimit", ETW_POINTER}, \
    {NULL, ETW_POINTER}, {"Win32StartAddr", ETW_POINTER}, {"TebBase", ETW_POINTER}

static const struct etw_field thread[] = {
    STACKS, {"SubProcessTag", ETW_U32, .since = 1}, {"BasePriority", ETW_U8, .since = 3},
    {"PagePriority", ETW_U8, .since = 3}, {"IoPriority", ETW_U8, .since = 3},
};

static const struct etw_field context_switch[] = {
    {"NewThreadID", ETW_U32}, {"OldThreadID", ETW_U32}, {"NewThreadPriority", ETW_I8},
    {"OldThreadPriority", ETW_I8}, {NULL, ETW_U16}, {"OldThreadWaitReason", ETW_U8},
    {NULL, ETW_U8}, {"OldThreadState", ETW_U8}, {NULL, ETW_U8}, {"NewThreadWaitTime", ETW_U32},
};

static const struct etw_field image[] = {
    {"ImageBase", ETW_POINTER}, {"ImageSize", ETW_POINTER}, {"ProcessID", ETW_U32},
    {"ImageCheckSum", ETW_U32}, {"TimeDateStamp", ETW_U32}, {NULL, ETW_U32},
    {"DefaultBase", ETW_POINTER}, {NULL, ETW_U64}, {NULL, ETW_U64}, {"ImageName", ETW_UTF16},
};

static const struct etw_field disk_transfer[] = {
    {"DiskNumber", ETW_U32}, {"IrpFlags", ETW_U32}, {"TransferSize", ETW_U32}, {NULL, ETW_U32},
    {"ByteOffset", ETW_I64}, {"FileObject", ETW_POINTER}, {"Irp", ETW_POINTER},
    {"HighResResponseTime", ETW_U64}, {"IssuingThreadId", ETW_U32, .since = 3},
};

static const struct etw_field disk_flush[] = {
    {"DiskNumber", ETW_U32}, {"IrpFlags", ETW_U32}, {"HighResResponseTime", ETW_U64},
    {"Irp", ETW_POINTER}, {"IssuingThreadId", ETW_U32, .since = 3},
};

static const struct etw_field disk_request[] = {
    {"Irp", ETW_POINTER}, {"IssuingThreadId", ETW_U32, .since = 3},
};

static const struct etw_field hard_fault[] = {
    {"InitialTime", ETW_U64}, {"ReadOffset", ETW_U64}, {"VirtualAddress", ETW_POINTER},
    {"FileObject", ETW_POINTER}, {"ThreadID", ETW_U32}, {"ByteCount", ETW_U32},
};

static const struct etw_field file_name[] = {{"FileKey", ETW_POINTER}, {"FileName", ETW_UTF16}};

/* The logger's version 3 of these is the provider's version 1. */
#define FILE_CREATE(version) \
    {"Irp", ETW_POINTER}, {"IssuingThreadId", ETW_POINTER, .before = (version)}, \
    {"FileObject", ETW_POINTER}, {"IssuingThreadId", ETW_U32, .since = (version)}, \
    {"CreateOptions", ETW_U32}, {"CreateAttributes", ETW_U32}, {"ShareAccess", ETW_U32}, \
    {"FileName", ETW_UTF16}
#define FILE_TRANSFER(version) \
    {"ByteOffset", ETW_U64}, {"Irp", ETW_POINTER}, \
    {"IssuingThreadId", ETW_POINTER, .before = (version)}, {"FileObject", ETW_POINTER}, \
    {"FileKey", ETW_POINTER}, {"IssuingThreadId", ETW_U32, .since = (version)}, \
    {"IOSize", ETW_U32}, {"IOFlags", ETW_U32}

static const struct etw_field logger_file_create[] = {FILE_CREATE(3)};
static const struct etw_field logger_file_transfer[] = {FILE_TRANSFER(3)};

static const struct etw_field profile_sample[] = {
    {"InstructionPointer", ETW_POINTER}, {"ThreadID", ETW_U32}, {"Count", ETW_U16},
};

/* --- The kernel's providers ----------------------------------------------------------------- */

static const struct etw_field file_create[] = {FILE_CREATE(1)};
static const struct etw_field file_transfer[] = {FILE_TRANSFER(1)};

static const struct etw_field process_start[] = {
    {"ProcessID", ETW_U32}, {"ProcessSequenceNumber", ETW_U64, .since = 3},
    {"CreateTime", ETW_FILETIME}, {"ParentProcessID", ETW_U32},
    {"ParentProcessSequenceNumber", ETW_U64, .since = 3}, {"SessionID", ETW_U32},
    {"Flags", ETW_U32, .since = 1}, {"ProcessTokenElevationType", ETW_U32, .since = 3},
    {"ProcessTokenIsElevated", ETW_U32, .since = 3}, {"MandatoryLabel", ETW_SID, .since = 3},
    {"ImageName", ETW_UTF16},
};

static const struct etw_field process_stop[] = {
    {"ProcessID", ETW_U32}, {"ProcessSequenceNumber", ETW_U64, .since = 2},
    {"CreateTime", ETW_FILETIME}, {"ExitTime", ETW_FILETIME}, {"ExitCode", ETW_U32},
    {"TokenElevationType", ETW_U32}, {"HandleCount", ETW_U32}, {"CommitCharge", ETW_U64},
    {"CommitPeak", ETW_U64}, {"CPUCycleCount", ETW_U64, .since = 1},
    {"ReadOperationCount", ETW_U32, .since = 1}, {"WriteOperationCount", ETW_U32, .since = 1},
    {"ReadTransferKiloBytes", ETW_U32, .since = 1}, {"WriteTransferKiloBytes", ETW_U32, .since = 1},
    {"HardFaultCount", ETW_U32, .since = 1}, {"ImageName", ETW_ANSI},
};

static const struct etw_field image_load[] = {
    {"ImageBase", ETW_POINTER}, {"ImageSize", ETW_POINTER}, {"ProcessID", ETW_U32},
    {"ImageCheckSum", ETW_U32}, {"TimeDateStamp", ETW_U32}, {"DefaultBase", ETW_POINTER},
    {"ImageName", ETW_UTF16},
};

static const struct etw_field priority_change[] = {
    {"ProcessID", ETW_U32}, {"ThreadID", ETW_U32}, {"OldPriority", ETW_U8}, {"NewPriority", ETW_U8},
};

/* --- .NET ----------------------------------------------------------------------------------- */

#define RUNTIME {"ClrInstanceID", ETW_U16}

static const struct etw_field gc_plain[] = {RUNTIME};
static const struct etw_field gc_count[] = {{"Count", ETW_U32}, RUNTIME};
static const struct etw_field gc_reason[] = {{"Reason", ETW_U32}, RUNTIME};
static const struct etw_field gc_stop[] = {{"Count", ETW_U32}, {"Depth", ETW_U32}, RUNTIME};
static const struct etw_field gc_suspend[] = {{"Reason", ETW_U32}, {"Count", ETW_U32}, RUNTIME};
static const struct etw_field gc_free_segment[] = {{"Address", ETW_U64}, RUNTIME};

static const struct etw_field gc_create_segment[] = {
    {"Address", ETW_U64}, {"Size", ETW_U64}, {"Type", ETW_U32}, RUNTIME,
};

static const struct etw_field gc_start[] = {
    {"Count", ETW_U32}, {"Depth", ETW_U32}, {"Reason", ETW_U32}, {"Type", ETW_U32}, RUNTIME,
    {"ClientSequenceNumber", ETW_U64, .since = 2},
};

static const struct etw_field gc_heap[] = {
    {"GenerationSize0", ETW_U64}, {"TotalPromotedSize0", ETW_U64},
    {"GenerationSize1", ETW_U64}, {"TotalPromotedSize1", ETW_U64},
    {"GenerationSize2", ETW_U64}, {"TotalPromotedSize2", ETW_U64},
    {"GenerationSize3", ETW_U64}, {"TotalPromotedSize3", ETW_U64},
    {"FinalizationPromotedSize", ETW_U64}, {"FinalizationPromotedCount", ETW_U64},
    {"PinnedObjectCount", ETW_U32}, {"SinkBlockCount", ETW_U32}, {"GCHandleCount", ETW_U32}, RUNTIME,
    {"GenerationSize4", ETW_U64, .since = 2}, {"TotalPromotedSize4", ETW_U64, .since = 2},
};

static const struct etw_field gc_allocation[] = {
    {"AllocationAmount", ETW_U32}, {"AllocationKind", ETW_U32}, RUNTIME,
    {"AllocationAmount64", ETW_U64, .since = 2}, {"TypeID", ETW_POINTER, .since = 2},
    {"TypeName", ETW_UTF16, .since = 2}, {"HeapIndex", ETW_U32, .since = 2},
    {"Address", ETW_POINTER, .since = 3}, {"ObjectSize", ETW_U64, .since = 4},
};

static const struct etw_field exception[] = {
    {"ExceptionType", ETW_UTF16}, {"ExceptionMessage", ETW_UTF16}, {"ExceptionEIP", ETW_POINTER},
    {"ExceptionHRESULT", ETW_U32}, {"ExceptionFlags", ETW_U16}, RUNTIME,
};

/* clang-format on */
