#include "support/unit.h"

#include "base/calendar.h"
#include "os/zone.h"

#ifdef _WIN32
#define BERLIN "W. Europe Standard Time"
#else
#define BERLIN "Europe/Berlin"
#endif

static int64_t at(const char *text)
{
    int64_t time_ns = 0;

    assert_true(calendar_parse_rfc3339(text_from(text), &time_ns));
    return time_ns;
}

TEST(offsets_are_east_of_utc)
{
    static const struct {
        const char *name;
        int minutes;
    } cases[] = {{"utc", 0},      {"Z", 0},       {"+02:00", 120},
                 {"-0800", -480}, {"UTC+2", 120}, {"GMT-3:30", -210}};
    struct zone zone;
    struct error err;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(zone_find(cases[i].name, &zone, &err));
        assert_int_equal(zone_offset_ns(&zone, 0), NS_PER_SECOND * 60 * cases[i].minutes);
    }
}

TEST(what_is_no_zone_is_refused)
{
    static const char *const names[] = {"+",    "+15",          "+1:5",   "+02:60",
                                        "+530", "Mars/Olympus", "Europe", "../zoneinfo/UTC"};
    struct zone zone;
    struct error err;

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_false(zone_find(names[i], &zone, &err));
        assert_contains(err.message, names[i]);
    }
}

TEST(a_named_zone_follows_daylight_saving)
{
    const int64_t repeated = at("2024-10-27T02:30:00Z");
    struct zone zone;
    struct error err;

    assert_true(zone_find(BERLIN, &zone, &err));
    assert_int_equal(zone_moment(&zone, at("2024-01-05T10:00:00Z"), 0), at("2024-01-05T09:00:00Z"));
    assert_int_equal(zone_moment(&zone, at("2024-03-31T01:59:00Z"), 0), at("2024-03-31T00:59:00Z"));
    assert_int_equal(zone_moment(&zone, at("2024-03-31T03:00:00Z"), 0), at("2024-03-31T01:00:00Z"));
    assert_int_equal(zone_moment(&zone, repeated, 0), at("2024-10-27T00:30:00Z"));
    assert_int_equal(zone_moment(&zone, repeated, at("2024-10-27T00:45:00Z")),
                     at("2024-10-27T01:30:00Z"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(offsets_are_east_of_utc),
        cmocka_unit_test(what_is_no_zone_is_refused),
        cmocka_unit_test(a_named_zone_follows_daylight_saving),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
