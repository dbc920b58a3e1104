/* Real traces, against what their makers state and what another reader computed. */
#include "base/calendar.h"
#include "base/hash.h"
#include "sources/logs/etl_file.h"
#include "support/block_rig.h"
#include "support/event_rig.h"
#include "support/scratch.h"

#include <stdio.h>
#include <stdlib.h>

#define KERNEL "Windows Kernel/"
#define RUNTIME "Microsoft-Windows-DotNETRuntime/"

static const char *shared(const char *name, const char *extension)
{
    char path[200];

    snprintf(path, sizeof path, "etl/%s.%s", name, extension);
    return unit_shared_file(path);
}

static struct buffer content_of(const char *name, const char *extension)
{
    return unit_read(shared(name, extension));
}

static struct event_rig read_trace(const char *name, enum table_kind table)
{
    struct event_rig rig = event_rig_read(shared(name, "etl"), event_rig_request(table));

    assert_text(buffer_text(&rig.damage), "");
    assert_int_equal(rig.late, 0);
    return rig;
}

static struct text next_cell(struct text *row, char separator)
{
    struct text cell = {0};

    text_next_part(row, separator, &cell);
    return cell;
}

static uint64_t next_number(struct text *row, char separator)
{
    uint64_t number = 0;

    assert_true(text_to_u64(next_cell(row, separator), &number));
    return number;
}

static void add_to(struct map *sums, uint64_t key, uint64_t amount)
{
    uint32_t sum = 0;

    map_get(sums, key, &sum);
    assert_true(map_put(sums, key, sum + (uint32_t)amount));
}

static void take_from(struct map *sums, uint64_t key, uint64_t expected)
{
    uint32_t sum = 0;

    map_get(sums, key, &sum);
    assert_int_equal(sum, expected);
    map_remove(sums, key);
}

static uint64_t key_of(struct text provider, uint64_t id, uint64_t version)
{
    return hash_pair(hash_text(provider), id << 8 | version);
}

static void check_counts(const char *name, const struct map *counted)
{
    struct map counts = *counted;
    struct buffer table = content_of(name, "counts.tsv");
    struct text rows = buffer_text(&table);
    struct text row;

    for (next_cell(&rows, '\n'); text_next_part(&rows, '\n', &row);) {
        struct text provider = next_cell(&row, '\t');
        uint64_t id = next_number(&row, '\t');
        uint64_t version = next_number(&row, '\t');

        next_cell(&row, '\t');
        take_from(&counts, key_of(provider, id, version), next_number(&row, '\t'));
    }
    assert_int_equal(counts.count, 0);
    map_release(&counts);
    buffer_release(&table);
}

/* Those of Windows 7 may be rounded the other way. */
static void check_time(int64_t time_ns, const char *expected)
{
    int64_t expected_ns = 0;

    assert_true(calendar_parse_rfc3339(text_from(expected), &expected_ns));
    assert_in_range(time_ns, expected_ns - (expected[2] == '1' ? 100 : 0), expected_ns);
}

static void check_trace(const char *name, const char *first, const char *last)
{
    struct error err;
    struct input *input = input_open(shared(name, "etl"), &err);
    struct etl_file *file = etl_file_open(input, ETL_BY_TIME, &err);
    const struct etl_entry *entry;
    struct map counts = {0};
    int64_t time_ns = 0;
    enum etl_step step;

    while ((step = etl_file_next(file, &entry, &err)) == ETL_STEP_RECORD) {
        const struct etl_record *record = &entry->record;
        struct guid_text provider = guid_text(record->provider);

        if (time_ns == 0)
            check_time(entry->time_ns, first);
        assert_true(entry->time_ns >= time_ns);
        time_ns = entry->time_ns;
        if (record->kind == ETL_KERNEL)
            snprintf(provider.string, sizeof provider.string, "kernel:%02x", record->group);
        add_to(&counts,
               key_of(text_from(provider.string), etl_record_number(record), record->version), 1);
    }
    assert_int_equal(step, ETL_STEP_END);
    check_time(time_ns, last);
    check_counts(name, &counts);
    etl_file_close(file);
    input_close(input);
}

TEST(every_record_comes_once_and_in_time_order)
{
    static const char *const traces[][3] = {
        {"KernelNetwork", "2012-06-19T20:33:52.8135944Z", "2012-06-19T20:34:35.4975789Z"},
        {"HTTP_Server", "2011-01-23T22:06:37.4768585Z", "2011-01-23T22:07:56.7378319Z"},
        {"Process", "2010-10-29T19:07:49.6596362Z", "2010-10-29T19:10:20.1203530Z"},
        {"net452_x64", "2020-07-29T00:07:00.6236167Z", "2020-07-29T00:07:13.2051815Z"},
        {"gcevents", "2023-03-14T00:46:36.6946549Z", "2023-03-14T00:46:48.3035503Z"},
        {"gcrundownevents", "2023-03-14T00:46:51.1926903Z", "2023-03-14T00:46:51.7477539Z"},
        {"primitive-types", "2021-09-09T14:59:32.8578510Z", "2021-09-09T14:59:37.4845027Z"},
        {"lxcore_kernel", "2020-07-14T12:04:31.1387363Z", "2020-07-14T12:04:36.9038717Z"},
        {"SelfDescribingSingleEvent", "2022-04-20T21:27:15.2722435Z",
         "2022-04-20T21:27:18.6377035Z"},
    };

    for (size_t i = 0; i < COUNT_OF(traces); i++)
        check_trace(traces[i][0], traces[i][1], traces[i][2]);
}

static void check_received(const char *name)
{
    enum { SECOND_SIZE = 19 };
    struct event_rig rig = read_trace(name, TABLE_TCP);
    struct buffer table = content_of(name, "recv.tsv");
    struct map sums = {0};
    struct text row;

    for (struct text rows = buffer_text(&rig.lines); text_next_part(&rows, '\n', &row);) {
        uint64_t second = hash_text(text_head(next_cell(&row, ' '), SECOND_SIZE));

        if (!text_is(next_cell(&row, ' '), "recv"))
            continue;
        uint64_t size = next_number(&row, ' ');
        uint64_t key = hash_pair(second, hash_text(next_cell(&row, ' ')));
        add_to(&sums, key, size);
        add_to(&sums, ~key, 1);
    }
    for (struct text rows = buffer_text(&table); text_next_part(&rows, '\n', &row);) {
        uint64_t second = hash_text(text_head(next_cell(&row, '\t'), SECOND_SIZE));

        if (!text_is(text_head(next_cell(&row, '\t'), 3), "tcp"))
            continue;
        uint64_t key = hash_pair(second, hash_text(next_cell(&row, '\t')));
        take_from(&sums, key, next_number(&row, '\t'));
        take_from(&sums, ~key, next_number(&row, '\t'));
    }
    assert_int_equal(sums.count, 0);
    map_release(&sums);
    buffer_release(&table);
    event_rig_release(&rig);
}

TEST(both_kinds_of_network_event_give_the_bytes_of_each_second)
{
    check_received("KernelNetwork");
    check_received("net452_x64");
}

TEST(a_transfer_has_its_ports_and_its_process)
{
    struct event_rig rig = read_trace("net452_x64", TABLE_TCP);

    assert_string_equal(event_rig_line(&rig, "send"),
                        "2020-07-29T00:07:00.6551689 send 65652 "
                        "2001:4898:e0:81:7cb9:ab:cd5:e6af 445 64025 pid=4 System");
    assert_contains(event_rig_line(&rig, "recv"), "00.6571230 recv 84 ");
    assert_int_equal(event_rig_count(&rig, " send "), 240);
    event_rig_release(&rig);
}

TEST(the_kernels_events_are_known_and_a_merged_trace_describes_others)
{
    static const struct {
        const char *part;
        size_t count;
    } counts[] = {
        {KERNEL "TcpIp/RecvIPV6 ", 250},
        {KERNEL "UdpIp/Recv ", 19},
        {KERNEL "UdpIp/Send ", 1},
        {KERNEL "UdpIp/RecvIPV6 ", 10},
        {KERNEL "UdpIp/SendIPV6 ", 6},
        {KERNEL "DiskIO/Read ", 1208},
        {RUNTIME "GC/Start ", 528},
        {RUNTIME "GC/Stop ", 264},
        {RUNTIME "GC/AllocationTick ", 10382},
        {"Microsoft-Windows-DNS-Client/DnsServerForInterface ", 4},
        {"ImmersiveShellAppManagerSetActiveProcess/Start ", 2},
        {"PerfView/ProviderEnableParameters ", 37},
    };
    struct event_request request = event_rig_request(TABLE_EVENTS);

    request.scan.reads_fields = false;
    struct event_rig rig = event_rig_read(shared("net452_x64", "etl"), request);
    assert_int_equal(rig.count, 179474);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_int_equal(event_rig_count(&rig, counts[i].part), counts[i].count);
    event_rig_release(&rig);

    request.scan.reads_fields = true;
    assert_true(calendar_parse_rfc3339(TEXT_OF("2020-07-29T00:07:03.4Z"), &request.scan.until_ns));
    rig = event_rig_read(shared("net452_x64", "etl"), request);
    assert_contains(event_rig_line(&rig, "UdpIp/Recv "),
                    "pid=2108 PID=2108 size=173 daddr='239.255.255.250' saddr='10.128.0.117' "
                    "dport=1900 sport=60441");
    assert_contains(event_rig_line(&rig, KERNEL "Process/Start "),
                    "-1001' ImageName='Test.x64.exe' CommandLine='Test.x64.exe'");
    assert_contains(event_rig_line(&rig, "DnsServerForInterface"),
                    "Interface='Ethernet' TotalServerCount=4 Index=1");
    assert_contains(event_rig_line(&rig, "PerfView/SessionParameters"), "bufferSizeMB=256");
    event_rig_release(&rig);
}

TEST(a_manifest_gives_names_and_fields)
{
    struct event_request request = event_rig_request(TABLE_EVENTS);
    char *manifest = text_duplicate(text_from(unit_shared_file("manifests/HTTP_Server.man")));
    struct event_rig rig = read_trace("HTTP_Server", TABLE_EVENTS);

    assert_contains(event_rig_line(&rig, "id=2 "),
                    " dd5ef90a-6398-47a4-ad34-4dcecdef795f/ id=2 pid=4 payload='");
    event_rig_release(&rig);

    request.manifests = (const char *[]){manifest};
    request.manifest_count = 1;
    rig = event_rig_read(shared("HTTP_Server", "etl"), request);
    assert_int_equal(event_rig_count(&rig, " Microsoft-Windows-HttpService/"), 2041);
    assert_int_equal(event_rig_count(&rig, "/Parse id=2 "), 291);
    assert_int_equal(event_rig_count(&rig, "/Deliver id=3 "), 291);
    assert_int_equal(event_rig_count(&rig, "/FastResp id=8 "), 289);
    assert_int_equal(event_rig_count(&rig, "/FastSend id=12 "), 289);
    assert_contains(event_rig_line(&rig, "HttpService"), "22:07:27.2257591 ");
    assert_contains(event_rig_line(&rig, "HttpService"),
                    "level=4 opcode=28 activity_id='00000100-0000-0003-193d-42fb30bbcb01'");
    assert_contains(event_rig_line(&rig, "/Parse "), "RequestObj='18446738026454074672' HttpVerb=4 "
                                                     "Url='http://georgis2:80/windir.txt'");
    event_rig_release(&rig);
    free(manifest);
}

TEST(processes_and_collections_need_no_manifest)
{
    struct event_rig rig = read_trace("Process", TABLE_EVENTS);

    assert_int_equal(event_rig_count(&rig, "/ProcessStart id=1 "), 4);
    assert_int_equal(event_rig_count(&rig, "/ProcessStop id=2 "), 4);
    assert_contains(event_rig_line(&rig, "/ProcessStop "), "ImageName='SearchProtocol'");
    event_rig_release(&rig);

    rig = read_trace("gcevents", TABLE_EVENTS);
    assert_int_equal(event_rig_count(&rig, RUNTIME), 69);
    assert_int_equal(event_rig_count(&rig, "GC/AllocationTick"), 12);
    assert_contains(event_rig_line(&rig, "GC/Start id=1 pid=179596 Count=1 Depth=1"), "48.30208");
    assert_contains(event_rig_line(&rig, "GC/Stop id=2 pid=179596 Count=2 Depth=2"), "48.30334");
    assert_contains(event_rig_line(&rig, "GC/HeapStats"),
                    "GenerationSize0=584 TotalPromotedSize0=310952 GenerationSize1=314184");
    assert_contains(event_rig_line(&rig, "GC/AllocationTick"), "TypeName='System.String'");
    event_rig_release(&rig);
}

TEST(tracelogging_describes_itself)
{
    struct event_rig rig = read_trace("primitive-types", TABLE_EVENTS);

    assert_int_equal(event_rig_count(&rig, "solar_system/PrimitiveTypesTest"), 5);
    assert_contains(event_rig_line(&rig, "solar_system"),
                    "string_type='Mercury' boolean_type=false char_type=77 int16_type=-51 "
                    "int32_type=-102 uint16_type=51 uint32_type=102 "
                    "int64_type='18446744073709551412' uint64_type=204 guid_type='0ad614c4-0ef4-");
    assert_contains(event_rig_line(&rig, "solar_system"),
                    "system_time_type=2021-09-09T14:59:35.799");
    event_rig_release(&rig);

    rig = read_trace("SelfDescribingSingleEvent", TABLE_EVENTS);
    assert_contains(event_rig_line(&rig, "MySource/TestEvent"), "a.b='Hello' a.c='World!'");
    event_rig_release(&rig);

    rig = read_trace("lxcore_kernel", TABLE_EVENTS);
    assert_int_equal(event_rig_count(&rig, "Microsoft.Windows.Subsystem.LxCore/BreakPoint"), 2);
    assert_int_equal(event_rig_count(&rig, "Line=10528 ") + event_rig_count(&rig, "Line=2659 "), 2);
    event_rig_release(&rig);
}

static struct event_rig read_content(struct text content, enum table_kind table)
{
    scratch_write("f", content);
    return event_rig_read("f", event_rig_request(table));
}

TEST(a_wrapped_trace_gives_what_a_straight_one_does)
{
    enum { SIZE = 8192 };
    struct buffer straight = content_of("KernelNetwork", "etl");
    struct buffer wrapped = {.limit = straight.size};
    struct text all = buffer_text(&straight);

    buffer_add(&wrapped, text_head(all, SIZE));
    buffer_add(&wrapped, text_skip(all, (size_t)110 * SIZE));
    buffer_add(&wrapped, text_skip(text_head(all, (size_t)110 * SIZE), SIZE));

    struct event_rig expected = read_trace("KernelNetwork", TABLE_TCP);
    struct event_rig rig = read_content(buffer_text(&wrapped), TABLE_TCP);
    assert_true(text_equal(buffer_text(&rig.lines), buffer_text(&expected.lines)));
    event_rig_release(&rig);
    event_rig_release(&expected);
    buffer_release(&wrapped);
    buffer_release(&straight);
}

TEST(a_cut_in_a_compressed_buffer_keeps_what_came_before)
{
    struct buffer content = content_of("SelfDescribingSingleEvent", "etl");
    struct event_rig rig = read_content(text_head(buffer_text(&content), 7000), TABLE_EVENTS);

    assert_contains(buffer_string(&rig.damage), "cut short at byte 7000;");
    assert_in_range(rig.count, 10, 21);
    event_rig_release(&rig);
    buffer_release(&content);
}

TEST(the_next_compressed_buffer_is_found_after_damage)
{
    struct buffer content = content_of("SelfDescribingSingleEvent", "etl");

    fake_poke(&content, 1024, 0x7FFFFFFF);

    struct event_rig rig = read_content(buffer_text(&content), TABLE_EVENTS);
    assert_text(buffer_text(&rig.damage),
                "damaged at byte 1024: no buffer starts there; 6153 bytes are skipped;");
    assert_int_equal(event_rig_count(&rig, "MySource/TestEvent"), 1);
    event_rig_release(&rig);
    buffer_release(&content);
}

TEST(corrupted_traces_end_and_keep_their_header)
{
    static const struct {
        const char *name;
        size_t first, size; /* of the records past the first buffer */
    } parts[] = {{"SelfDescribingSingleEvent", 1024, 6379}, {"primitive-types", 8192, 1952}};

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct buffer content = content_of(parts[i].name, "etl");

        for (uint64_t seed = 0; seed < 200; seed++) {
            uint8_t *copy = block_rig_copy(fake_bytes(&content));

            block_rig_corrupt(copy + parts[i].first, parts[i].size, seed);
            struct event_rig rig =
                read_content((struct text){(char *)copy, content.size}, TABLE_EVENTS);
            assert_true(event_rig_count(&rig, "EventTrace/Header") > 0);
            event_rig_release(&rig);
            free(copy);
        }
        buffer_release(&content);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_record_comes_once_and_in_time_order),
        cmocka_unit_test(both_kinds_of_network_event_give_the_bytes_of_each_second),
        cmocka_unit_test(a_transfer_has_its_ports_and_its_process),
        cmocka_unit_test(the_kernels_events_are_known_and_a_merged_trace_describes_others),
        cmocka_unit_test(a_manifest_gives_names_and_fields),
        cmocka_unit_test(processes_and_collections_need_no_manifest),
        cmocka_unit_test(tracelogging_describes_itself),
        TEST_IN_FOLDER(a_wrapped_trace_gives_what_a_straight_one_does),
        TEST_IN_FOLDER(a_cut_in_a_compressed_buffer_keeps_what_came_before),
        TEST_IN_FOLDER(the_next_compressed_buffer_is_found_after_damage),
        TEST_IN_FOLDER(corrupted_traces_end_and_keep_their_header),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
