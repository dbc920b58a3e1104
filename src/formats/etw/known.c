#include "formats/etw/known.h"

#include "base/compiler.h"
#include "formats/etw/known_fields.h"

struct row {
    uint8_t number; /* its id or its opcode */
    const char *name;
    const struct etw_field *fields;
    size_t field_count;
    enum etw_role role;
};

#define ALL(array) array, COUNT_OF(array)

/* The kernel's logger and its provider number these alike, but for UDP's. */
static const struct row tcp[] = {
    {10, "TcpIp/Send", ALL(send_4), ETW_SENDS_TCP4},
    {11, "TcpIp/Recv", ALL(packet_4), ETW_RECEIVES_TCP4},
    {26, "TcpIp/SendIPV6", ALL(send_6), ETW_SENDS_TCP6},
    {27, "TcpIp/RecvIPV6", ALL(packet_6), ETW_RECEIVES_TCP6},
    {12, "TcpIp/Connect", ALL(connect_4), ETW_NETWORK},
    {13, "TcpIp/Disconnect", ALL(packet_4), ETW_NETWORK},
    {14, "TcpIp/Retransmit", ALL(packet_4), ETW_NETWORK},
    {15, "TcpIp/Accept", ALL(connect_4), ETW_NETWORK},
    {16, "TcpIp/Reconnect", ALL(packet_4), ETW_NETWORK},
    {17, "TcpIp/Fail", ALL(network_failure)},
    {18, "TcpIp/TCPCopy", ALL(packet_4), ETW_NETWORK},
    {28, "TcpIp/ConnectIPV6", ALL(connect_6), ETW_NETWORK},
    {29, "TcpIp/DisconnectIPV6", ALL(packet_6), ETW_NETWORK},
    {30, "TcpIp/RetransmitIPV6", ALL(packet_6), ETW_NETWORK},
    {31, "TcpIp/AcceptIPV6", ALL(connect_6), ETW_NETWORK},
    {32, "TcpIp/ReconnectIPV6", ALL(packet_6), ETW_NETWORK},
    {34, "TcpIp/TCPCopyIPV6", ALL(packet_6), ETW_NETWORK},
};

static const struct row udp[] = {
    {10, "UdpIp/Send", ALL(packet_4), ETW_NETWORK},
    {11, "UdpIp/Recv", ALL(packet_4), ETW_NETWORK},
    {17, "UdpIp/Fail", ALL(network_failure)},
    {26, "UdpIp/SendIPV6", ALL(packet_6), ETW_NETWORK},
    {27, "UdpIp/RecvIPV6", ALL(packet_6), ETW_NETWORK},
};

static const struct row trace[] = {
    {0, "EventTrace/Header", ALL(log_header)},
    {5, "EventTrace/Extension"},
    {8, "EventTrace/RundownComplete"},
    {32, "EventTrace/EndExtension"},
};

static const struct row disk[] = {
    {10, "DiskIO/Read", ALL(disk_transfer)},      {11, "DiskIO/Write", ALL(disk_transfer)},
    {12, "DiskIO/ReadInit", ALL(disk_request)},   {13, "DiskIO/WriteInit", ALL(disk_request)},
    {14, "DiskIO/FlushBuffers", ALL(disk_flush)}, {15, "DiskIO/FlushInit", ALL(disk_request)},
};

static const struct row memory[] = {{32, "Memory/HardFault", ALL(hard_fault)}};

static const struct row processes[] = {
    {1, "Process/Start", ALL(process), ETW_NAMES_PROCESS},
    {2, "Process/Stop", ALL(process), ETW_NAMES_PROCESS},
    {3, "Process/DCStart", ALL(process), ETW_NAMES_PROCESS},
    {4, "Process/DCStop", ALL(process), ETW_NAMES_PROCESS},
    {10, "Image/Load", ALL(image)},
    {39, "Process/Defunct", ALL(process)},
};

static const struct row files[] = {
    {0, "FileIO/Name", ALL(file_name)},
    {32, "FileIO/FileCreate", ALL(file_name)},
    {35, "FileIO/FileDelete", ALL(file_name)},
    {36, "FileIO/FileRundown", ALL(file_name)},
    {64, "FileIO/Create", ALL(logger_file_create)},
    {67, "FileIO/Read", ALL(logger_file_transfer)},
    {68, "FileIO/Write", ALL(logger_file_transfer)},
};

static const struct row threads[] = {
    {1, "Thread/Start", ALL(thread)},
    {2, "Thread/Stop", ALL(thread)},
    {3, "Thread/DCStart", ALL(thread)},
    {4, "Thread/DCStop", ALL(thread)},
    {36, "Thread/CSwitch", ALL(context_switch)},
};

static const struct row profile[] = {{46, "PerfInfo/Sample", ALL(profile_sample)}};

static const struct row images[] = {
    {2, "Image/Unload", ALL(image)},
    {3, "Image/DCStart", ALL(image)},
    {4, "Image/DCStop", ALL(image)},
    {10, "Image/Load", ALL(image)},
};

static const struct row process_provider[] = {
    {1, "ProcessStart", ALL(process_start), ETW_NAMES_PROCESS},
    {2, "ProcessStop", ALL(process_stop)},
    {3, "ThreadStart", ALL(thread)},
    {4, "ThreadStop", ALL(thread)},
    {5, "ImageLoad", ALL(image_load)},
    {6, "ImageUnload", ALL(image_load)},
    {7, "CpuBasePriorityChange", ALL(priority_change)},
    {8, "CpuPriorityChange", ALL(priority_change)},
    {9, "PagePriorityChange", ALL(priority_change)},
    {10, "IoPriorityChange", ALL(priority_change)},
};

static const struct row file_provider[] = {
    {10, "NameCreate", ALL(file_name)}, {11, "NameDelete", ALL(file_name)},
    {12, "Create", ALL(file_create)},   {15, "Read", ALL(file_transfer)},
    {16, "Write", ALL(file_transfer)},  {30, "CreateNewFile", ALL(file_create)},
};

static const struct row runtime[] = {
    {1, "GC/Start", ALL(gc_start)},
    {2, "GC/Stop", ALL(gc_stop)},
    {3, "GC/RestartEEStop", ALL(gc_plain)},
    {4, "GC/HeapStats", ALL(gc_heap)},
    {5, "GC/CreateSegment", ALL(gc_create_segment)},
    {6, "GC/FreeSegment", ALL(gc_free_segment)},
    {7, "GC/RestartEEStart", ALL(gc_plain)},
    {8, "GC/SuspendEEStop", ALL(gc_plain)},
    {9, "GC/SuspendEEStart", ALL(gc_suspend)},
    {10, "GC/AllocationTick", ALL(gc_allocation)},
    {13, "GC/FinalizersStop", ALL(gc_count)},
    {14, "GC/FinalizersStart", ALL(gc_plain)},
    {35, "GC/Triggered", ALL(gc_reason)},
    {80, "Exception/Start", ALL(exception)},
};

struct table {
    const struct row *rows;
    size_t count;
    uint8_t since;  /* older versions have other payloads */
    uint8_t offset; /* from a row's number to the event's */
};

/* By the group of a record of the kernel's logger. */
static const struct table groups[] = {
    [0x00] = {ALL(trace)},        [0x01] = {ALL(disk), 2},  [0x02] = {ALL(memory), 2},
    [0x03] = {ALL(processes), 2}, [0x04] = {ALL(files), 2}, [0x05] = {ALL(threads), 2},
    [0x06] = {ALL(tcp), 1},       [0x08] = {ALL(udp), 1},   [0x0F] = {ALL(profile), 2},
    [0x14] = {ALL(images), 2},
};

static const struct provider {
    const char *name;
    struct guid guid;
    struct table tables[2];
} providers[] = {
    {"Microsoft-Windows-Kernel-Network",
     {ETW_KERNEL_NETWORK},
     {{ALL(tcp)}, {ALL(udp), .offset = 32}}},
    {"Microsoft-Windows-Kernel-Process", {ETW_KERNEL_PROCESS}, {{ALL(process_provider)}}},
    {"Microsoft-Windows-Kernel-File",
     {0xedd08927, 0x9cc4, 0x4e65, 0xb970c2560fb5c289},
     {{ALL(file_provider)}}},
    {"Microsoft-Windows-DotNETRuntime",
     {0xe13c0d23, 0xccbc, 0x4e12, 0x931bd9cc2eee27e4},
     {{ALL(runtime)}}},
    {"Microsoft-Windows-DotNETRuntimeRundown", {0xa669021c, 0xc450, 0x4609, 0xa0355af59af4df18}},
};

static bool find_in(struct table table, const struct etl_record *record, struct etw_known *known)
{
    uint16_t number = etl_record_number(record);

    for (size_t i = 0; i < table.count && record->version >= table.since; i++) {
        const struct row *row = &table.rows[i];

        if (row->number + table.offset == number) {
            *known = (struct etw_known){
                {known->form.provider, row->name, row->fields, row->field_count}, row->role};
            return true;
        }
    }
    return false;
}

struct etw_known etw_known_find(const struct etl_record *record)
{
    struct etw_known known = {0};

    if (record->kind == ETL_KERNEL) {
        known.form.provider = "Windows Kernel";
        if (record->group < COUNT_OF(groups))
            find_in(groups[record->group], record, &known);
        return known;
    }
    for (size_t i = 0; record->kind == ETL_EVENT && i < COUNT_OF(providers); i++) {
        if (!guid_equal(record->provider, providers[i].guid))
            continue;
        known.form.provider = providers[i].name;
        if (!find_in(providers[i].tables[0], record, &known))
            find_in(providers[i].tables[1], record, &known);
        break;
    }
    return known;
}

bool etw_known_provider(struct text name, struct guid *provider)
{
    for (size_t i = 0; i < COUNT_OF(providers); i++) {
        if (text_alike(name, text_from(providers[i].name))) {
            *provider = providers[i].guid;
            return true;
        }
    }
    return false;
}
