/* iphlpapi.h declares its newer half only after this. */
#include <ws2tcpip.h>

#include "os/windows/win32.h"
#include "sources/windows/native/object.h"

#include <iphlpapi.h>
#include <string.h>

enum {
    BYTES,
    PACKETS,
    PACKETS_IN,
    PACKETS_OUT,
    BANDWIDTH,
    BYTES_IN,
    UNICAST_IN,
    OTHER_IN,
    DISCARDED_IN,
    ERRORS_IN,
    UNKNOWN_IN,
    BYTES_OUT,
    UNICAST_OUT,
    OTHER_OUT,
    DISCARDED_OUT,
    ERRORS_OUT,
    QUEUE,
};

static const struct counter_def counters[] = {
    [BYTES] = {"Bytes Total/sec", COUNTER_RATE, "Received and sent.", UNIT_BYTES,
               .alias.index = 388},
    [PACKETS] = {"Packets/sec", COUNTER_RATE, "Packets received and sent.", .alias.index = 400},
    [PACKETS_IN] = {"Packets Received/sec", COUNTER_RATE, "Packets received.", .alias.index = 266},
    [PACKETS_OUT] = {"Packets Sent/sec", COUNTER_RATE, "Packets sent.", .alias.index = 452},
    [BANDWIDTH] = {"Current Bandwidth", COUNTER_VALUE, "The link's speed.", UNIT_BITS_PER_SECOND,
                   .alias.index = 520},
    [BYTES_IN] = {"Bytes Received/sec", COUNTER_RATE, "Received, with framing.", UNIT_BYTES,
                  .alias.index = 264},
    [UNICAST_IN] = {"Packets Received Unicast/sec", COUNTER_RATE, "Packets for it alone.",
                    .alias.index = 524},
    [OTHER_IN] = {"Packets Received Non-Unicast/sec", COUNTER_RATE,
                  "Broadcasts and multicasts received.", .alias.index = 526},
    [DISCARDED_IN] = {"Packets Received Discarded", COUNTER_VALUE, "Sound ones dropped, so far.",
                      .alias.index = 528},
    [ERRORS_IN] = {"Packets Received Errors", COUNTER_VALUE, "Damaged ones received, so far.",
                   .alias.index = 530},
    [UNKNOWN_IN] = {"Packets Received Unknown", COUNTER_VALUE,
                    "Those of an unknown protocol, so far.", .alias.index = 532},
    [BYTES_OUT] = {"Bytes Sent/sec", COUNTER_RATE, "Sent, with framing.", UNIT_BYTES,
                   .alias.index = 506},
    [UNICAST_OUT] = {"Packets Sent Unicast/sec", COUNTER_RATE, "Packets sent to one receiver.",
                     .alias.index = 536},
    [OTHER_OUT] = {"Packets Sent Non-Unicast/sec", COUNTER_RATE, "Broadcasts and multicasts sent.",
                   .alias.index = 538},
    [DISCARDED_OUT] = {"Packets Outbound Discarded", COUNTER_VALUE, "Sound ones not sent, so far.",
                       .alias.index = 540},
    [ERRORS_OUT] = {"Packets Outbound Errors", COUNTER_VALUE, "Those that failed, so far.",
                    .alias.index = 542},
    [QUEUE] = {"Output Queue Length", COUNTER_VALUE, "Packets waiting to be sent.",
               .alias.index = 544},
};

/* Windows replaces what would mean something in a path: "Intel[R] PRO_1000 _2". */
static struct text name_of(const MIB_IF_ROW2 *adapter, struct buffer *memory)
{
    static const char special[] = "()#/\\";
    static const char plain[] = "[]___";

    buffer_truncate(memory, 0);
    win32_add_wide_string(memory, adapter->Description);
    for (size_t i = 0; i < memory->size; i++) {
        const char *found = memchr(special, memory->data[i], sizeof special - 1);

        if (found)
            memory->data[i] = plain[found - special];
    }
    return buffer_text(memory);
}

static void add_adapter(const struct native_read *read, const MIB_IF_ROW2 *adapter)
{
    uint64_t packets_in = adapter->InUcastPkts + adapter->InNUcastPkts;
    uint64_t packets_out = adapter->OutUcastPkts + adapter->OutNUcastPkts;
    const uint64_t values[COUNT_OF(counters)] = {
        [BYTES] = adapter->InOctets + adapter->OutOctets,
        [PACKETS] = packets_in + packets_out,
        [PACKETS_IN] = packets_in,
        [PACKETS_OUT] = packets_out,
        [BANDWIDTH] = adapter->TransmitLinkSpeed,
        [BYTES_IN] = adapter->InOctets,
        [UNICAST_IN] = adapter->InUcastPkts,
        [OTHER_IN] = adapter->InNUcastPkts,
        [DISCARDED_IN] = adapter->InDiscards,
        [ERRORS_IN] = adapter->InErrors,
        [UNKNOWN_IN] = adapter->InUnknownProtos,
        [BYTES_OUT] = adapter->OutOctets,
        [UNICAST_OUT] = adapter->OutUcastPkts,
        [OTHER_OUT] = adapter->OutNUcastPkts,
        [DISCARDED_OUT] = adapter->OutDiscards,
        [ERRORS_OUT] = adapter->OutErrors,
        [QUEUE] = adapter->OutQLen,
    };
    struct instance_key key = {.name = name_of(adapter, read->name),
                               .identity = adapter->InterfaceLuid.Value};
    size_t row = frame_add_row(read->frame, key);

    /* A speed that is not known has every bit set. */
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (values[i] != UINT64_MAX)
            frame_set(read->frame, row, i, values[i]);
    }
}

/* As on Windows there is no _Total. Filters would repeat their adapter's numbers. */
static bool read_adapters(const struct native_read *read, struct error *err)
{
    MIB_IF_TABLE2 *table;
    DWORD code = GetIfTable2(&table);

    if (code != NO_ERROR)
        return error_win32(err, code, "cannot list the network adapters");

    const MIB_IF_ROW2 *adapter = table->Table;
    for (ULONG i = 0; i < table->NumEntries; i++, adapter++) {
        if (adapter->InterfaceAndOperStatusFlags.HardwareInterface &&
            !adapter->InterfaceAndOperStatusFlags.FilterInterface &&
            adapter->OperStatus != IfOperStatusNotPresent)
            add_adapter(read, adapter);
    }
    FreeMibTable(table);
    return true;
}

const struct native_object native_network_interface = {
    {"Network Interface",
     "Each network adapter.",
     true,
     counters,
     COUNT_OF(counters),
     {.index = 510}},
    read_adapters,
};
