#include "sources/events/windows/records.h"

GUID records_to_guid(struct guid guid)
{
    GUID result = {guid.first, guid.second, guid.third};

    for (unsigned i = 0; i < sizeof result.Data4; i++)
        result.Data4[i] = (uint8_t)(guid.rest >> (56 - 8 * i));
    return result;
}

struct guid records_from_guid(const GUID *guid)
{
    return (struct guid){guid->Data1, guid->Data2, guid->Data3, bytes_load_u64(guid->Data4, true)};
}

static enum etl_kind kind_of(USHORT flags)
{
    if (flags & EVENT_HEADER_FLAG_TRACE_MESSAGE)
        return ETL_MESSAGE;
    return flags & EVENT_HEADER_FLAG_CLASSIC_HEADER ? ETL_CLASSIC : ETL_EVENT;
}

struct etl_record records_from_event(const EVENT_RECORD *event)
{
    const EVENT_HEADER *header = &event->EventHeader;
    const EVENT_DESCRIPTOR *descriptor = &header->EventDescriptor;
    struct etl_record record = {
        .kind = kind_of(header->Flags),
        .ticks = (uint64_t)header->TimeStamp.QuadPart,
        .pid = header->ProcessId == UINT32_MAX ? -1 : (int64_t)header->ProcessId,
        .tid = header->ThreadId == UINT32_MAX ? -1 : (int64_t)header->ThreadId,
        .provider = records_from_guid(&header->ProviderId),
        .activity = records_from_guid(&header->ActivityId),
        .keywords = descriptor->Keyword,
        .id = descriptor->Id,
        .task = descriptor->Task,
        .opcode = descriptor->Opcode,
        .version = descriptor->Version,
        .level = descriptor->Level,
        .channel = descriptor->Channel,
        .pointer_size = header->Flags & EVENT_HEADER_FLAG_32_BIT_HEADER ? 4 : 8,
        .is_text = header->Flags & EVENT_HEADER_FLAG_STRING_ONLY,
        .payload = {event->UserData, event->UserDataLength},
    };

    for (size_t i = 0; i < event->ExtendedDataCount; i++) {
        const EVENT_HEADER_EXTENDED_DATA_ITEM *item = &event->ExtendedData[i];
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): Windows gives the address as a number */
        struct bytes data = {(const uint8_t *)(uintptr_t)item->DataPtr, item->DataSize};

        etl_record_extend(&record, item->ExtType, data);
    }
    return record;
}

EVENT_RECORD records_to_event(const struct etl_record *record)
{
    int flags = (record->pointer_size == 4 ? EVENT_HEADER_FLAG_32_BIT_HEADER
                                           : EVENT_HEADER_FLAG_64_BIT_HEADER) |
                (record->kind == ETL_CLASSIC ? EVENT_HEADER_FLAG_CLASSIC_HEADER : 0) |
                (record->kind == ETL_MESSAGE ? EVENT_HEADER_FLAG_TRACE_MESSAGE : 0);

    return (EVENT_RECORD){
        .EventHeader =
            {
                .Size = sizeof(EVENT_HEADER),
                .Flags = (USHORT)flags,
                .ThreadId = (ULONG)record->tid,
                .ProcessId = (ULONG)record->pid,
                .TimeStamp.QuadPart = (LONGLONG)record->ticks,
                .ProviderId = records_to_guid(record->provider),
                .EventDescriptor = {record->id, record->version, record->channel, record->level,
                                    record->opcode, record->task, record->keywords},
                .ActivityId = records_to_guid(record->activity),
            },
        .UserDataLength = (USHORT)record->payload.size,
        .UserData = (void *)record->payload.data,
    };
}
