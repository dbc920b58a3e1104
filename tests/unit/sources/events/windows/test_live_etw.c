/* Live ETW against a stand-in, which replays the records of real traces. */
#include "base/calendar.h"
#include "formats/etw/known.h"
#include "os/clock.h"
#include "sources/events/windows/etw_stand_in.h"
#include "sources/events/windows/live_etw.h"
#include "sources/events/windows/session.h"
#include "sources/logs/etl_file.h"
#include "support/event_rig.h"

#define NETWORK "7dd42a49-5329-4832-8dfd-43d979153a88"
#define PROCESSES "22fb2cd6-0e7b-422b-a0c7-2fad1fd0e716"
#define FILETIME_OF_1970 INT64_C(116444736000000000)

struct stream {
    const char *provider;
    struct event_request request;
    struct unit_log said;
    void *live;
    struct event_rig rig;
    struct error err;
};

/* Without a provider it is of `tcp`. */
static bool open_stream(struct stream *stream, const char *provider)
{
    *stream = (struct stream){provider, event_rig_request(provider ? TABLE_EVENTS : TABLE_TCP)};
    stream->request.log = unit_log_start(&stream->said);
    stream->request.providers = &stream->provider;
    stream->request.provider_count = provider ? 1 : 0;
    stream->live =
        (provider ? live_etw_class : live_tcp_class).open(&stream->request, NULL, &stream->err);
    return stream->live != NULL;
}

static enum pump_step pump(struct stream *stream)
{
    struct event_handler handler = event_rig_handler(&stream->rig, stream->request.scan.table);

    return live_etw_class.pump(stream->live, &handler, &stream->err);
}

static void close_stream(struct stream *stream)
{
    live_etw_class.close(stream->live);
    event_rig_release(&stream->rig);
}

static void assert_calls(const char *expected)
{
    assert_text(buffer_text(&etw.calls), expected);
    buffer_truncate(&etw.calls, 0);
}

static void deliver(struct etl_record record, int64_t time_ns)
{
    record.ticks = (uint64_t)(time_ns / 100 + FILETIME_OF_1970);

    EVENT_RECORD event = records_to_event(&record);
    EVENT_HEADER_EXTENDED_DATA_ITEM items[] = {
        {.ExtType = 11,
         .DataSize = (USHORT)record.schema.size,
         .DataPtr = (uintptr_t)record.schema.data},
        {.ExtType = 12,
         .DataSize = (USHORT)record.traits.size,
         .DataPtr = (uintptr_t)record.traits.data},
    };
    event.ExtendedData = items;
    event.ExtendedDataCount = record.schema.size > 0 ? COUNT_OF(items) : 0;
    etw.deliver(&event);
}

/* Delivers a trace's events. What the trace says of the DNS client is left to TDH to tell. */
static void replay(const char *path)
{
    static uint8_t description[8192];
    struct error err;
    struct input *input = input_open(path, &err);
    struct etl_file *file = etl_file_open(input, ETL_BY_TIME, &err);
    const struct etl_entry *entry;

    while (etl_file_next(file, &entry, &err) == ETL_STEP_RECORD) {
        struct bytes payload = bytes_head(entry->record.payload, sizeof description);

        if (entry->record.kind == ETL_EVENT)
            deliver(entry->record, entry->time_ns);
        else if (entry->record.opcode == 32 &&
                 bytes_start_with(payload, TEXT_OF("\x6e\x12\x95\x1c")))
            etw.description =
                (struct bytes){memcpy(description, payload.data, payload.size), payload.size};
    }
    etl_file_close(file);
    input_close(input);
}

static int reset(void **state)
{
    (void)state;
    buffer_release(&etw.calls);
    etw = (__typeof__(etw)){.stopped =
                                etw.stopped ? etw.stopped : CreateEventW(NULL, TRUE, FALSE, NULL),
                            .calls.limit = 4096};
    return 0;
}

TEST(live_transfers_are_those_of_the_file)
{
    const char *path = unit_shared_file("etl/KernelNetwork.etl");
    struct event_rig expected = event_rig_read(path, event_rig_request(TABLE_TCP));
    int64_t start_ns = clock_utc_ns();
    struct stream tcp;

    assert_true(open_stream(&tcp, NULL));
    assert_calls("start;" PROCESSES ":10:4;" NETWORK ":30:4;");
    replay(path);
    assert_int_equal(pump(&tcp), PUMP_MORE);
    assert_int_equal(tcp.rig.count, 575 + 7968 + 26 + 134);
    assert_string_equal(event_rig_line(&tcp.rig, "recv 4101"),
                        "2012-06-19T20:33:53.3180078 recv 4101 157.56.244.38 443 61740 pid=2716 ");
    assert_int_equal(tcp.rig.latest_ns, expected.latest_ns);
    assert_in_range(tcp.rig.progress_ns + 2 * NS_PER_SECOND, start_ns, clock_utc_ns());
    close_stream(&tcp);
    assert_calls("stop;");
    event_rig_release(&expected);
}

TEST(a_process_that_was_running_already_has_its_name)
{
    uint32_t payload[8] = {GetCurrentProcessId(), 5, 0x0100007F};
    struct stream tcp;

    assert_true(open_stream(&tcp, NULL));
    deliver((struct etl_record){ETL_EVENT, .provider = {ETW_KERNEL_NETWORK}, .id = 10,
                                .payload = {(uint8_t *)payload, sizeof payload}},
            0);
    pump(&tcp);
    assert_contains(event_rig_line(&tcp.rig, "send 5 127.0.0.1"), " test_sources_events_windows");
    close_stream(&tcp);
}

TEST(streams_share_the_session_and_each_hears_its_own)
{
    const char *path = unit_shared_file("etl/KernelNetwork.etl");
    struct stream ipv4;
    struct stream ipv6;

    assert_true(open_stream(&ipv4, "microsoft-windows-kernel-network:0x10:info"));
    assert_true(open_stream(&ipv6, "{" NETWORK "}:32"));
    assert_calls("start;" NETWORK ":10:4;" NETWORK ":30:5;");
    replay(path);
    pump(&ipv4);
    pump(&ipv6);
    assert_int_equal(ipv4.rig.count, 575 + 7968 + 8 + 149);
    assert_int_equal(ipv6.rig.count, 26 + 134 + 2 + 61);
    close_stream(&ipv6);
    assert_true(open_stream(&ipv6, PROCESSES));
    close_stream(&ipv4);
    close_stream(&ipv6);
    assert_calls(NETWORK ":10:4;" PROCESSES ":ffffffffffffffff:5;" NETWORK " off;stop;");
}

TEST(a_registered_provider_is_described_by_windows_once)
{
    const char *path = unit_shared_file("etl/net452_x64.etl");
    struct stream dns;

    assert_true(open_stream(&dns, "microsoft-windows-dns-client"));
    assert_string_equal(dns.said.lines, "");
    replay(path);
    pump(&dns);
    assert_int_equal(
        event_rig_count(&dns.rig,
                        "DNS-Client/DnsServerForInterface id=1001 pid=1188 Interface='Ethernet'"),
        4);
    assert_int_equal(etw.questions, 2); /* for the room, and with it */
    close_stream(&dns);
}

TEST(any_other_name_is_hashed_as_eventsource_does)
{
    const char *path = unit_shared_file("etl/SelfDescribingSingleEvent.etl");
    struct stream mine;

    assert_true(open_stream(&mine, "MySource"));
    assert_calls("start;a61ea624-4944-55fc-c2a8-37838829438d:ffffffffffffffff:5;");
    replay(path);
    pump(&mine);
    assert_contains(event_rig_line(&mine.rig, "MySource/TestEvent"), "a.b='Hello' a.c='World!'");
    close_stream(&mine);

    assert_true(open_stream(&mine, "Microsoft-Windows-DNS-Clint"));
    assert_contains(mine.said.lines, "is Microsoft-Windows-DNS-Client");
    close_stream(&mine);
}

TEST(a_session_that_a_crash_left_is_taken_over)
{
    struct stream events;

    assert_int_equal(session_state(), SESSION_ABSENT);
    etw.is_running = true;
    assert_int_equal(session_state(), SESSION_LEFT_BEHIND);
    assert_true(open_stream(&events, NETWORK ":1:1"));
    assert_int_equal(session_state(), SESSION_IN_USE);
    close_stream(&events);
    assert_calls("stop;start;" NETWORK ":1:1;stop;");
    assert_int_equal(session_state(), SESSION_ABSENT);
}

TEST(the_session_of_a_living_tacho_is_left_alone)
{
    HANDLE claim = CreateMutexW(NULL, FALSE, L"Global\\tacho-etw-session");
    struct stream tcp;

    etw.is_running = true;
    assert_false(open_stream(&tcp, NULL));
    CloseHandle(claim);
    assert_contains(tcp.err.message, "another tacho");
    assert_calls("");
}

TEST(a_refusal_names_the_rights_and_a_wrong_wish_starts_nothing)
{
    struct stream events;

    assert_false(open_stream(&events, NETWORK ":all"));
    assert_contains(events.err.message, "the keywords must be a number");
    etw.refusal = ERROR_ACCESS_DENIED;
    assert_false(open_stream(&events, NETWORK));
    assert_contains(events.err.message, "Performance Log Users");
    assert_calls("");
    assert_int_equal(session_state(), SESSION_ABSENT);
}

TEST(what_windows_or_the_queue_loses_is_counted)
{
    enum { COUNT = 400 };
    static const uint8_t large[60000];
    struct stream tcp;

    assert_true(open_stream(&tcp, NULL));
    etw.events_lost = 7;
    etw.buffers_lost = 1;
    for (int i = 0; i < COUNT; i++)
        deliver((struct etl_record){ETL_EVENT, .provider = {ETW_KERNEL_NETWORK}, .id = 11,
                                    .payload = {large, sizeof large}},
                0);
    pump(&tcp);
    pump(&tcp);
    assert_in_range(tcp.rig.count, 1, COUNT - 1);
    assert_int_equal(tcp.rig.count + tcp.rig.lost, COUNT + 8);
    assert_int_equal(unit_count(tcp.said.lines, "the limit of 32 MB of the session's buffers"), 1);
    assert_int_equal(unit_count(tcp.said.lines, "the limit of 16 MB wait"), 1);
    close_stream(&tcp);
}

TEST(a_session_that_someone_stops_fails_and_can_be_started_again)
{
    struct stream tcp;

    assert_true(open_stream(&tcp, NULL));
    etw.is_running = false;
    SetEvent(etw.stopped);
    WHILE (pump(&tcp) == PUMP_MORE)
        continue;
    assert_contains(tcp.err.message, "stopped by someone else");
    close_stream(&tcp);
    assert_true(open_stream(&tcp, NULL));
    assert_int_equal(pump(&tcp), PUMP_MORE);
    close_stream(&tcp);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(live_transfers_are_those_of_the_file, reset),
        cmocka_unit_test_setup(a_process_that_was_running_already_has_its_name, reset),
        cmocka_unit_test_setup(streams_share_the_session_and_each_hears_its_own, reset),
        cmocka_unit_test_setup(a_registered_provider_is_described_by_windows_once, reset),
        cmocka_unit_test_setup(any_other_name_is_hashed_as_eventsource_does, reset),
        cmocka_unit_test_setup(a_session_that_a_crash_left_is_taken_over, reset),
        cmocka_unit_test_setup(the_session_of_a_living_tacho_is_left_alone, reset),
        cmocka_unit_test_setup(a_refusal_names_the_rights_and_a_wrong_wish_starts_nothing, reset),
        cmocka_unit_test_setup(what_windows_or_the_queue_loses_is_counted, reset),
        cmocka_unit_test_setup(a_session_that_someone_stops_fails_and_can_be_started_again, reset),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
