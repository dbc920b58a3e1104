#include "sources/events/windows/session.h"

#include "sources/events/windows/records.h"

#include <stdatomic.h>
#include <uv.h>

#define WIDE_NAME L"" SESSION_NAME
/* A session outlives its process, and an object does not: this one exists while a tacho has it. */
#define CLAIM_NAME L"Global\\" SESSION_NAME "-etw-session"

enum { BUFFER_KILOBYTES = 128, MAX_BUFFERS = SESSION_BUFFER_BYTES / 1024 / BUFFER_KILOBYTES };
enum { FLUSH_SECONDS = 1, CLOCK_SYSTEM_TIME = 2 };

/* A machine has one session of a name, so this is one of a process. */
static struct {
    SRWLOCK control; /* held by every call of this module's */
    HANDLE claim;
    TRACEHANDLE trace, consumer;
    uv_thread_t thread;
    atomic_bool has_ended;

    SRWLOCK delivery; /* with `control`, to change the listeners and their wishes */
    struct listener *listeners;
} session = {SRWLOCK_INIT, .delivery = SRWLOCK_INIT};

/* Windows writes the session's names after its properties. */
struct properties {
    EVENT_TRACE_PROPERTIES head;
    wchar_t name[1024], file_name[1024];
};

static ULONG control(ULONG code, EVENT_TRACE_PROPERTIES *result)
{
    struct properties all = {{.Wnode.BufferSize = sizeof all,
                              .LoggerNameOffset = offsetof(struct properties, name),
                              .LogFileNameOffset = offsetof(struct properties, file_name)}};
    ULONG status = ControlTraceW(0, WIDE_NAME, &all.head, code);

    if (result)
        *result = all.head;
    return status;
}

/* --- Delivery ------------------------------------------------------------------------------- */

/* Windows tells of the session itself, and of losses, in classes of its own. */
static bool is_about_session(const struct etl_record *record)
{
    static const struct guid header = {0x68fdd900, 0x4a3e, 0x11d1, 0x84f40000f80464e3};
    static const struct guid loss = {0x6a399ae0, 0x4bc6, 0x4de9, 0x870b3657f8947e7e};

    return guid_equal(record->provider, header) || guid_equal(record->provider, loss);
}

static bool takes(const struct listener *listener, const struct etl_record *record)
{
    if (record->kind != ETL_EVENT)
        return listener->takes_classic && !is_about_session(record);
    for (size_t i = 0; i < listener->wish_count; i++) {
        if (wish_takes(&listener->wishes[i], record))
            return true;
    }
    return false;
}

static void WINAPI deliver(EVENT_RECORD *event)
{
    const struct etl_record record = records_from_event(event);

    AcquireSRWLockShared(&session.delivery);
    for (const struct listener *listener = session.listeners; listener; listener = listener->next) {
        if (takes(listener, &record))
            record_queue_put(listener->queue, &record);
    }
    ReleaseSRWLockShared(&session.delivery);
}

static void consume(void *unused)
{
    (void)unused;
    ProcessTrace(&session.consumer, 1, NULL, NULL);
    session.has_ended = true;
}

/* --- Starting and stopping ------------------------------------------------------------------ */

static bool claim(struct error *err)
{
    session.claim = CreateMutexW(NULL, FALSE, CLAIM_NAME);

    DWORD status = GetLastError();
    if (session.claim && status != ERROR_ALREADY_EXISTS)
        return true;
    if (session.claim)
        CloseHandle(session.claim);
    /* That of another account cannot even be opened. */
    if (status == ERROR_ALREADY_EXISTS || status == ERROR_ACCESS_DENIED)
        return error_set(err, "another tacho on this machine is listening to ETW, and only one "
                              "can; stop it first");
    return error_win32(err, status, "cannot claim the ETW session");
}

/* Windows stamps events by the clock that windows close by, even when that is set. */
static ULONG try_start(void)
{
    struct properties all = {{
        .Wnode = {.BufferSize = sizeof all,
                  .ClientContext = CLOCK_SYSTEM_TIME,
                  .Flags = WNODE_FLAG_TRACED_GUID},
        .BufferSize = BUFFER_KILOBYTES,
        .MaximumBuffers = MAX_BUFFERS,
        .LogFileMode = EVENT_TRACE_REAL_TIME_MODE,
        .FlushTimer = FLUSH_SECONDS,
        .LoggerNameOffset = offsetof(struct properties, name),
    }};

    return StartTraceW(&session.trace, WIDE_NAME, &all.head);
}

static bool start_trace(struct error *err)
{
    ULONG status = try_start();

    if (status == ERROR_ALREADY_EXISTS)
        status = control(EVENT_TRACE_CONTROL_STOP, NULL) == ERROR_ACCESS_DENIED
                     ? ERROR_ACCESS_DENIED
                     : try_start();
    if (status == ERROR_ACCESS_DENIED)
        return error_set(err, "cannot start an ETW session: that takes an administrator, or a "
                              "member of Performance Log Users");
    if (status == ERROR_NO_SYSTEM_RESOURCES)
        return error_set(err, "cannot start an ETW session: Windows has room for no more; "
                              "`logman query -ets` lists those that run");
    return status == ERROR_SUCCESS || error_win32(err, status, "cannot start an ETW session");
}

static bool start_consumer(struct error *err)
{
    EVENT_TRACE_LOGFILEW source = {
        .LoggerName = (wchar_t *)WIDE_NAME,
        .ProcessTraceMode = PROCESS_TRACE_MODE_REAL_TIME | PROCESS_TRACE_MODE_EVENT_RECORD,
        .EventRecordCallback = deliver,
    };

    session.consumer = OpenTraceW(&source);
    if (session.consumer == (TRACEHANDLE)UINTPTR_MAX)
        return error_win32(err, GetLastError(), "cannot listen to the ETW session");
    session.has_ended = false;

    int status = uv_thread_create(&session.thread, consume, NULL);
    if (status != 0)
        CloseTrace(session.consumer);
    return status == 0 || error_set(err, "cannot start a thread: %s", uv_strerror(status));
}

static bool start(struct error *err)
{
    if (!claim(err))
        return false;
    if (start_trace(err)) {
        if (start_consumer(err))
            return true;
        control(EVENT_TRACE_CONTROL_STOP, NULL);
    }
    CloseHandle(session.claim);
    return false;
}

static void stop(void)
{
    control(EVENT_TRACE_CONTROL_STOP, NULL);
    CloseTrace(session.consumer);
    uv_thread_join(&session.thread);
    CloseHandle(session.claim);
}

/* --- Listeners ------------------------------------------------------------------------------ */

/* Has the provider write what all the wishes for it come to, which may be nothing. */
static ULONG enable(struct guid provider)
{
    const GUID guid = records_to_guid(provider);
    struct wish all = {0};

    for (const struct listener *listener = session.listeners; listener; listener = listener->next) {
        for (size_t i = 0; i < listener->wish_count; i++) {
            const struct wish *wish = &listener->wishes[i];

            if (!guid_equal(wish->provider, provider))
                continue;
            all.keywords |= wish->keywords;
            all.level = wish->level > all.level ? wish->level : all.level;
        }
    }
    return EnableTraceEx2(session.trace, &guid,
                          all.keywords ? EVENT_CONTROL_CODE_ENABLE_PROVIDER
                                       : EVENT_CONTROL_CODE_DISABLE_PROVIDER,
                          all.level, all.keywords, 0, 0, NULL);
}

static bool count_losses(struct listener *listener, uint64_t *lost, struct error *err)
{
    EVENT_TRACE_PROPERTIES now;

    if (session.has_ended)
        return error_set(err, "the ETW session " SESSION_NAME " was stopped by someone else");
    *lost = 0;
    if (control(EVENT_TRACE_CONTROL_QUERY, &now) == ERROR_SUCCESS) {
        *lost = (uint64_t)(uint32_t)(now.EventsLost - listener->events_lost) +
                (uint32_t)(now.RealTimeBuffersLost - listener->buffers_lost);
        listener->events_lost = now.EventsLost;
        listener->buffers_lost = now.RealTimeBuffersLost;
    }
    return true;
}

bool session_join(struct listener *listener, struct error *err)
{
    uint64_t lost_before;

    AcquireSRWLockExclusive(&session.control);

    bool has_joined = session.listeners ? count_losses(listener, &lost_before, err) : start(err);
    if (has_joined) {
        AcquireSRWLockExclusive(&session.delivery);
        listener->next = session.listeners;
        session.listeners = listener;
        ReleaseSRWLockExclusive(&session.delivery);
    }
    ReleaseSRWLockExclusive(&session.control);
    return has_joined;
}

static bool unlist(const struct listener *listener)
{
    struct listener **link = &session.listeners;

    while (*link && *link != listener)
        link = &(*link)->next;
    if (!*link)
        return false;
    AcquireSRWLockExclusive(&session.delivery);
    *link = listener->next;
    ReleaseSRWLockExclusive(&session.delivery);
    return true;
}

void session_leave(struct listener *listener)
{
    AcquireSRWLockExclusive(&session.control);
    if (unlist(listener)) {
        for (size_t i = 0; session.listeners && !session.has_ended && i < listener->wish_count; i++)
            enable(listener->wishes[i].provider);
        if (!session.listeners)
            stop();
    }
    ReleaseSRWLockExclusive(&session.control);
}

bool session_wish(struct listener *listener, struct wish wish, struct error *err)
{
    if (listener->wish_count == SESSION_MAX_WISHES)
        return error_set(err, "more than the limit of %d providers", SESSION_MAX_WISHES);
    AcquireSRWLockExclusive(&session.control);
    AcquireSRWLockExclusive(&session.delivery);
    listener->wishes[listener->wish_count++] = wish;
    ReleaseSRWLockExclusive(&session.delivery);

    ULONG status = enable(wish.provider);
    ReleaseSRWLockExclusive(&session.control);
    if (status == ERROR_NO_SYSTEM_RESOURCES)
        return error_set(
            err, "eight other sessions listen to it already, which is all that Windows allows");
    return status == ERROR_SUCCESS || error_win32(err, status, "Windows refuses");
}

bool session_check(struct listener *listener, uint64_t *lost, struct error *err)
{
    AcquireSRWLockExclusive(&session.control);

    bool is_running = count_losses(listener, lost, err);
    ReleaseSRWLockExclusive(&session.control);
    return is_running;
}

enum session_state session_state(void)
{
    HANDLE claimed = OpenMutexW(SYNCHRONIZE, FALSE, CLAIM_NAME);
    EVENT_TRACE_PROPERTIES found;

    if (claimed)
        CloseHandle(claimed);
    if (claimed || GetLastError() == ERROR_ACCESS_DENIED)
        return SESSION_IN_USE;
    return control(EVENT_TRACE_CONTROL_QUERY, &found) == ERROR_SUCCESS && found.BufferSize > 0
               ? SESSION_LEFT_BEHIND
               : SESSION_ABSENT;
}
