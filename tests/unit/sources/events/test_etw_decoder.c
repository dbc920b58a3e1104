/* Payloads and descriptions that no real trace at hand has. */
#include "sources/events/etw/decoder.h"
#include "sources/events/etw/manifest.h"
#include "support/event_rig.h"
#include "support/scratch.h"

#include <stdio.h>

#define MANIFEST(events, fields)                                                            \
    "<m><provider name='P' guid='{00000001-0000-0000-0000-000000000000}'>\n<events>" events \
    "</events>\n<templates><template tid='t'>" fields "</template></templates></provider></m>"
#define ONE_EVENT(fields) MANIFEST("<event value='7' symbol='E_V1' template='t'/>", fields)
#define DATA(name, type, rest) "<data name='" name "' inType='win:" type "' " rest "/>"

static char shown[2048];

/* The event's line, from its provider up to the fields of its header. */
static const char *decode(const char *manifest, struct etl_record record)
{
    struct event_request request = event_rig_request(TABLE_EVENTS);
    struct event_rig rig = {0};
    struct event_handler handler = event_rig_handler(&rig, TABLE_EVENTS);
    struct error err;

    if (manifest)
        scratch_write("m.man", text_from(manifest));
    request.manifests = (const char *[]){"m.man"};
    request.manifest_count = manifest ? 1 : 0;

    struct etw_decoder *decoder = etw_decoder_new(&request, (struct etw_oracle){0}, &err);
    if (decoder)
        etw_decoder_tell(decoder, &record, 0, &handler);
    snprintf(shown, sizeof shown, "%s",
             decoder ? strchr(buffer_string(&rig.lines), ' ') + 1 : err.message);

    char *header = strstr(shown, " tid=");
    if (header)
        *header = '\0';
    etw_decoder_free(decoder);
    event_rig_release(&rig);
    return shown;
}

static struct etl_record event_of(struct text payload)
{
    return (struct etl_record){ETL_EVENT, .provider = {1}, .id = 7, .pointer_size = 4,
                               .payload = bytes_from_text(payload)};
}

#define assert_fields(fields, payload, expected)                               \
    assert_string_equal(decode(ONE_EVENT(fields), event_of(TEXT_OF(payload))), \
                        "P/E id=7 pid=0" expected)

TEST(each_type_becomes_its_value)
{
    assert_fields(DATA("p", "Pointer", "") DATA("f", "Float", "") DATA("b", "Boolean", "")
                      DATA("t", "FILETIME", "") DATA("s", "SID", ""),
                  "\1\0\0\0\0\0\xC0\x3F\2\0\0\0\0\0\0\0\0\0\0\0\1\1\0\0\0\0\0\5\x12\0\0\0",
                  " p=1 f=1.5 b=true t=null s='S-1-5-18'");
    assert_fields(DATA("a", "UInt32", "outType='win:IPv4'")
                      DATA("p", "UInt16", "outType='win:Port'")
                          DATA("s", "Binary", "length='8' outType='win:SocketAddress'"),
                  "\x0A\0\0\1\1\xBB\2\0\0\x50\x7F\0\0\1", " a='10.0.0.1' p=443 s='127.0.0.1:80'");
}

TEST(strings_end_at_their_terminator_their_length_or_the_end)
{
    assert_fields(DATA("n", "UInt8", "") DATA("a", "UnicodeString", "length='n'")
                      DATA("b", "AnsiString", "") DATA("c", "AnsiString", "")
                          DATA("d", "UnicodeString", ""),
                  "\2h\0i\0\xE9\0\xC3\xA9\0z\0", " n=2 a='hi' b='é' c='é' d='z'");
}

TEST(a_replacement_character_is_utf8_like_any_other)
{
    assert_fields(DATA("a", "AnsiString", ""), "\xC3\xA9\xEF\xBF\xBD", " a='\xC3\xA9\xEF\xBF\xBD'");
}

TEST(arrays_become_json_and_structures_fields)
{
    assert_fields(DATA("n", "UInt8", "") "<struct name='all' count='n'>" DATA("k", "AnsiString", "")
                      DATA("v", "Int8", "count='2'") "</struct><struct name='one'>" DATA(
                          "x", "UInt8", "") "</struct>",
                  "\2"
                  "a\0\1\xFF\"\0\3\4\5",
                  " n=2 all='[{\"k\":\"a\",\"v\":[1,-1]},{\"k\":\"\\\"\",\"v\":[3,4]}]' one.x=5");
}

TEST(fields_end_where_the_payload_or_its_description_does)
{
    assert_fields(DATA("a", "UInt8", "") DATA("b", "UInt32", "") DATA("c", "UInt8", ""), "\1\2\3",
                  " a=1");
    assert_fields(DATA("a", "UInt8", "") DATA("b", "Odd", "") DATA("c", "UInt8", ""), "\1\2\3",
                  " a=1");
    assert_contains(decode(ONE_EVENT(DATA("n", "UInt32", "") "<struct name='s' count='n'/>"),
                           event_of(TEXT_OF("\xFF\xFF\xFF\xFF"))),
                    "n=4294967295");
}

TEST(another_version_has_the_name_but_not_the_fields)
{
    struct etl_record record = event_of(TEXT_OF("\x2A"));

    record.version = 3;
    assert_string_equal(decode(ONE_EVENT(DATA("a", "UInt8", "")), record),
                        "P/E id=7 pid=0 payload='2a'");
}

TEST(an_event_without_a_symbol_is_named_by_its_task)
{
    assert_string_equal(decode(MANIFEST("<event value='0x7' task='Load' opcode='win:Stop'/>", ""),
                               event_of(TEXT_OF(""))),
                        "P/Load/Stop id=7 pid=0");
}

TEST(a_wrong_manifest_is_refused_with_its_line)
{
    struct etl_record record = event_of(TEXT_OF(""));

    assert_contains(decode(MANIFEST("<event value='x'/>", ""), record),
                    "m.man:2: an event needs a value");
    assert_contains(decode("<provider>\n<event value='1'/></provider>", record),
                    "m.man:1: the provider's guid");
    assert_contains(decode("<a><b></a>", record), "m.man:1: not valid XML");
    assert_contains(decode("<assembly/>", record), "m.man is no manifest of events");
}

TEST(what_cannot_be_read_is_a_warning)
{
    struct etw_catalog catalog = {0};
    struct error err;

    assert_true(
        manifest_add(&catalog, "m", TEXT_OF(ONE_EVENT(DATA("b", "Binary", "length='n'"))), &err));
    assert_contains(err.message, "m:3: the type, count or length of b is unknown");
    etw_catalog_release(&catalog);
}

TEST(real_manifests_load_without_a_warning)
{
    static const char *const files[][2] = {
        {"manifests/tcp.man", "microsoft-windows-tcpip"},
        {"manifests/SystemEvents.man", "Microsoft-Windows-Kernel-Disk"},
    };

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct etw_catalog catalog = {0};
        struct error err;
        struct guid guid;

        assert_true(manifest_load(&catalog, unit_shared_file(files[i][0]), &err));
        assert_string_equal(err.message, "");
        assert_true(etw_catalog_find_provider(&catalog, text_from(files[i][1]), &guid));
        etw_catalog_release(&catalog);
    }
}

TEST(tracelogging_has_three_kinds_of_array)
{
    struct etl_record record = event_of(TEXT_OF("\2\0\5\6\7\x08\1\0\xAB\2\0ok"));

    record.traits = bytes_from_text(TEXT_OF("\0\0Mine\0"));
    record.schema =
        bytes_from_text(TEXT_OF("\0\0\x81\0Ev\0p\0\x44q\0\x24\2\0r\0\x61\1\0?s\0\xC4\2"));
    assert_string_equal(decode(NULL, record),
                        "Mine/Ev id=7 pid=0 p='[5,6]' q='[7,8]' r='ab' s='ok'");
}

TEST(the_oldest_names_of_processes_give_way)
{
    struct process_names names = {0};

    for (uint32_t pid = 0; pid <= PROCESS_NAMES_MAX; pid++)
        process_names_set(&names, pid, TEXT_OF("\\Device\\Tools\\Curl.EXE"));
    process_names_set(&names, 1, TEXT_OF("System"));
    assert_text(process_names_get(&names, 0), "");
    assert_text(process_names_get(&names, 1), "System");
    assert_text(process_names_get(&names, PROCESS_NAMES_MAX), "Curl");
    process_names_release(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(each_type_becomes_its_value),
        TEST_IN_FOLDER(strings_end_at_their_terminator_their_length_or_the_end),
        TEST_IN_FOLDER(a_replacement_character_is_utf8_like_any_other),
        TEST_IN_FOLDER(arrays_become_json_and_structures_fields),
        TEST_IN_FOLDER(fields_end_where_the_payload_or_its_description_does),
        TEST_IN_FOLDER(another_version_has_the_name_but_not_the_fields),
        TEST_IN_FOLDER(an_event_without_a_symbol_is_named_by_its_task),
        TEST_IN_FOLDER(a_wrong_manifest_is_refused_with_its_line),
        TEST_IN_FOLDER(what_cannot_be_read_is_a_warning),
        TEST_IN_FOLDER(real_manifests_load_without_a_warning),
        TEST_IN_FOLDER(tracelogging_has_three_kinds_of_array),
        TEST_IN_FOLDER(the_oldest_names_of_processes_give_way),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
