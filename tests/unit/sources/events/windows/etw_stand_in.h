/* A stand-in for Windows' ETW sessions and TDH, since Wine has neither. It takes the place of the
 * imports of the one test that includes it, and follows their documentation. */
#pragma once
#include "sources/events/windows/records.h"
#include "support/unit.h"

#include <tdh.h>

enum { STAND_IN_SESSION = 77, STAND_IN_CONSUMER = 88 };

static struct {
    bool is_running;
    ULONG refusal; /* what starting a session gives */
    ULONG events_lost, buffers_lost;
    PEVENT_RECORD_CALLBACK deliver;
    HANDLE stopped;
    struct buffer calls;
    struct bytes description; /* a TRACE_EVENT_INFO */
    unsigned questions;
} etw;

static void check_properties(const EVENT_TRACE_PROPERTIES *properties, const wchar_t *name)
{
    assert_int_equal(wcscmp(name, L"tacho"), 0);
    assert_in_range(properties->LoggerNameOffset, sizeof *properties,
                    properties->Wnode.BufferSize - sizeof L"tacho");
}

static ULONG WINAPI start_trace(TRACEHANDLE *session, const wchar_t *name,
                                EVENT_TRACE_PROPERTIES *properties)
{
    check_properties(properties, name);
    assert_int_equal(properties->Wnode.Flags, WNODE_FLAG_TRACED_GUID);
    assert_int_equal(properties->LogFileMode, EVENT_TRACE_REAL_TIME_MODE);
    assert_int_equal(properties->LogFileNameOffset, 0);
    if (etw.refusal || etw.is_running)
        return etw.refusal ? etw.refusal : ERROR_ALREADY_EXISTS;
    buffer_add_string(&etw.calls, "start;");
    etw.is_running = true;
    ResetEvent(etw.stopped);
    *session = STAND_IN_SESSION;
    return ERROR_SUCCESS;
}

static ULONG WINAPI control_trace(TRACEHANDLE session, const wchar_t *name,
                                  EVENT_TRACE_PROPERTIES *properties, ULONG code)
{
    (void)session;
    check_properties(properties, name);
    if (!etw.is_running)
        return ERROR_WMI_INSTANCE_NOT_FOUND;
    properties->BufferSize = 64;
    properties->EventsLost = etw.events_lost;
    properties->RealTimeBuffersLost = etw.buffers_lost;
    if (code == EVENT_TRACE_CONTROL_STOP) {
        buffer_add_string(&etw.calls, "stop;");
        etw.is_running = false;
        SetEvent(etw.stopped);
    }
    return ERROR_SUCCESS;
}

static ULONG WINAPI enable_trace(TRACEHANDLE session, const GUID *provider, ULONG code, UCHAR level,
                                 ULONGLONG any, ULONGLONG all, ULONG timeout,
                                 ENABLE_TRACE_PARAMETERS *more)
{
    struct guid_text guid = guid_text(records_from_guid(provider));

    (void)timeout, (void)more;
    assert_true(session == STAND_IN_SESSION && all == 0);
    if (code == EVENT_CONTROL_CODE_ENABLE_PROVIDER)
        buffer_add_format(&etw.calls, "%s:%llx:%u;", guid.string, any, level);
    else
        buffer_add_format(&etw.calls, "%s off;", guid.string);
    return ERROR_SUCCESS;
}

static TRACEHANDLE WINAPI open_trace(EVENT_TRACE_LOGFILEW *source)
{
    assert_int_equal(source->ProcessTraceMode,
                     PROCESS_TRACE_MODE_REAL_TIME | PROCESS_TRACE_MODE_EVENT_RECORD);
    etw.deliver = source->EventRecordCallback;
    return STAND_IN_CONSUMER;
}

/* The test delivers the records itself meanwhile. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the type is Windows' */
static ULONG WINAPI process_trace(TRACEHANDLE *consumers, ULONG count, FILETIME *start,
                                  FILETIME *end)
{
    (void)consumers, (void)count, (void)start, (void)end;
    return WaitForSingleObject(etw.stopped, INFINITE);
}

static ULONG WINAPI close_trace(TRACEHANDLE consumer)
{
    assert_int_equal(consumer, STAND_IN_CONSUMER);
    return ERROR_SUCCESS;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(StartTraceW) *__imp_StartTraceW = start_trace;
__typeof__(ControlTraceW) *__imp_ControlTraceW = control_trace;
__typeof__(EnableTraceEx2) *__imp_EnableTraceEx2 = enable_trace;
__typeof__(OpenTraceW) *__imp_OpenTraceW = open_trace;
__typeof__(ProcessTrace) *__imp_ProcessTrace = process_trace;
__typeof__(CloseTrace) *__imp_CloseTrace = close_trace;
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* It always asks for more room first. */
static ULONG answer(struct bytes content, void *out, ULONG *size)
{
    enum { NEEDED = 10000 };
    ULONG room = *size;

    *size = NEEDED;
    if (room < NEEDED)
        return ERROR_INSUFFICIENT_BUFFER;
    memset(out, 0, NEEDED);
    memcpy(out, content.data, content.size);
    return ERROR_SUCCESS;
}

/* The names of the parameters are those in tdh.h. */
ULONG WINAPI TdhGetEventInformation(EVENT_RECORD *pEvent, ULONG TdhContextCount,
                                    TDH_CONTEXT *pTdhContext, TRACE_EVENT_INFO *pBuffer,
                                    ULONG *pBufferSize)
{
    (void)TdhContextCount, (void)pTdhContext;
    etw.questions++;
    if (etw.description.size == 0 ||
        memcmp(etw.description.data, &pEvent->EventHeader.ProviderId, sizeof(GUID)) != 0)
        return ERROR_NOT_FOUND;
    return answer(etw.description, pBuffer, pBufferSize);
}

ULONG WINAPI TdhEnumerateProviders(PROVIDER_ENUMERATION_INFO *pBuffer, ULONG *pBufferSize)
{
    static const struct list {
        ULONG count, reserved;
        TRACE_PROVIDER_INFO provider;
        wchar_t name[32];
    } list = {1,
              0,
              {{0x1c95126e, 0x7eea, 0x49a9, {0xa3, 0xfe, 0xa3, 0x78, 0xb0, 0x3d, 0xdb, 0x4d}},
               0,
               offsetof(struct list, name)},
              L"Microsoft-Windows-DNS-Client"};

    return answer((struct bytes){(const uint8_t *)&list, sizeof list}, pBuffer, pBufferSize);
}
