#include "sources/dotnet/needs.h"
#include "support/paths.h"

#include <inttypes.h>

#define METER_SETTINGS "SessionId=SHARED;RefreshInterval=1;MaxTimeSeries=1000;MaxHistograms=10;"

static void add_string(struct buffer *out, struct cursor *request)
{
    for (uint32_t left = cursor_u32(request); left > 0; left--) {
        char unit = (char)cursor_u16(request);

        buffer_add_byte(out, unit ? unit : ' ');
    }
}

/* Reads back what would be sent: the level, the name and the arguments of each provider. */
static void add_wish(struct buffer *out, const struct dotnet_wish *wish)
{
    struct buffer request = {.limit = DOTNET_IPC_MAX_SIZE};

    dotnet_wish_ask(wish, DOTNET_IPC_PLAIN, "me", &request);

    struct cursor cursor = {bytes_from_text(buffer_text(&request)), DOTNET_IPC_HEADER_SIZE + 9};
    for (uint32_t left = cursor_u32(&cursor); left > 0; left--) {
        cursor_u64(&cursor);
        buffer_add_format(out, "%" PRIu32 " ", cursor_u32(&cursor));
        add_string(out, &cursor);
        add_string(out, &cursor);
    }
    assert_int_equal(cursor_left(&cursor), 0);
    buffer_release(&request);
}

/* Of the application Shop. The paths are set apart by |, and one that starts with - excludes. */
static void expect(const char *version, const char *paths, const char *expected)
{
    struct selection *selection = selection_new();
    struct dotnet_target target = {0};
    struct buffer wishes = {.limit = 4096};
    struct error err;

    for (struct text rest = text_from(paths), path; text_next_part(&rest, '|', &path);) {
        struct rule rule = {.interval_ms = text_strip_prefix(&path, "-") ? 0 : 5000, .origin = ""};

        assert_true(path_parse(path, &rule.path, &err) && selection_add(selection, rule, &err));
    }
    snprintf(target.version, sizeof target.version, "%s", version);
    dotnet_make_wishes(&target, selection, TEXT_OF("Shop"), false);
    for (size_t i = 0; i < DOTNET_SESSIONS; i++)
        add_wish(&wishes, &target.sessions[i].wish);
    assert_text(text_trim(buffer_text(&wishes)), expected);
    assert_int_equal(dotnet_needs_port(selection, TEXT_OF("Shop")), expected[0] != '\0');
    dotnet_target_wish_nothing(&target);
    selection_release(selection);
    buffer_release(&wishes);
}

TEST(only_what_is_selected_of_this_application_is_turned_on)
{
    expect("8.0", "\\.NET CPU\\*|\\.NET Memory\\*|\\.NET CLR Memory\\*|\\*\\Working Set", "");
    expect("8.0", "\\.NET GC(Other)\\*|\\.NET Allocations(Shopping/*)\\*", "");
    expect("8.0", "\\.NET GC\\Gen*", "4 Microsoft-Windows-DotNETRuntime");
    expect("8.0", "\\.NET GC(shop)\\Total Memory", "1 System.Runtime EventCounterIntervalSec=5");
    expect("8.0", "\\.NET Allocations(shop/System.String)\\*", "5 Microsoft-Windows-DotNETRuntime");
    expect("8.0", "\\.NET Allocations(Shop)\\*", "5 Microsoft-Windows-DotNETRuntime");
    expect("8.0", "\\.NET Allocations(*/System.*)\\*", "5 Microsoft-Windows-DotNETRuntime");
}

TEST(exclusions_turn_things_off)
{
    expect("8.0", "\\*\\*|-\\*\\Total Memory|-\\.NET Allocations(Shop/*)\\*",
           "4 Microsoft-Windows-DotNETRuntime");
    expect("8.0", "\\.NET Allocations\\*|-\\*(Shop/System.*)\\*",
           "5 Microsoft-Windows-DotNETRuntime");
    expect("8.0", "\\.NET Allocations\\*|-\\*(Shop)\\*", "");
    expect("8.0", "\\.NET Counters:Mine\\*|\\.NET Meter:Mine\\x|-\\*(Shop*)\\*", "");
}

TEST(sources_are_named_or_known)
{
    expect("8.0", "\\.NET Counters:Mine\\a|\\.NET Counters:Mine\\b|\\.net counters:system.r*\\*",
           "1 Mine EventCounterIntervalSec=5 1 System.Runtime EventCounterIntervalSec=5");
}

TEST(meters_are_asked_for_by_instrument_where_the_path_names_one)
{
    expect("8.0", "\\.NET Meter:Mine(Shop/*)\\Time.count|\\.NET Meter:a;b=c\\*",
           "4 System.Diagnostics.Metrics " METER_SETTINGS
           "Metrics=Mine\\Time.count,Mine\\Time,Mine\\time.count,Mine\\time;ClientId=me");
    expect("8.0", "\\.NET Meter:System.Net.H*\\*",
           "4 System.Diagnostics.Metrics " METER_SETTINGS "Metrics=System.Net.Http;ClientId=me");
    expect("10.0", "\\.NET Meter:Shop.*\\*",
           "4 System.Diagnostics.Metrics " METER_SETTINGS "Metrics=Shop.*;ClientId=me");
}

TEST(the_frameworks_objects_are_not_ours)
{
    assert_false(dotnet_path_is_ours(paths_parse("\\.NET CLR Memory(*)\\*")));
    assert_false(dotnet_path_is_ours(paths_parse("\\*(*)\\% Processor Time")));
    assert_true(dotnet_path_is_ours(paths_parse("\\.NET*(*)\\*")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_is_selected_of_this_application_is_turned_on),
        cmocka_unit_test(exclusions_turn_things_off),
        cmocka_unit_test(sources_are_named_or_known),
        cmocka_unit_test(meters_are_asked_for_by_instrument_where_the_path_names_one),
        cmocka_unit_test(the_frameworks_objects_are_not_ours),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
