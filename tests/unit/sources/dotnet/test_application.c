#include "base/calendar.h"
#include "sources/dotnet/application.h"
#include "support/paths.h"

#include <math.h>
#include <stdio.h>

struct rig {
    struct dotnet_application application;
    struct selection *selection;
    struct reading *reading;
    struct buffer shown;
};

static struct rig open_rig(const char *path)
{
    return (struct rig){{.collector = {true}, .metrics = {dotnet_catalog_new()}},
                        paths_select(path),
                        reading_new(""),
                        {.limit = 1 << 20}};
}

static void close_rig(struct rig *rig)
{
    reading_free(rig->reading);
    selection_release(rig->selection);
    dotnet_application_release(&rig->application);
    dotnet_catalog_free(rig->application.metrics.catalog);
    buffer_release(&rig->shown);
}

/* A round: `instance=value,value` for each row, without the cells that are absent. */
static const char *show(struct rig *rig, int64_t second)
{
    const struct frame *frame;

    buffer_truncate(&rig->shown, 0);
    reading_begin(rig->reading, (struct question){rig->selection, ALL_INTERVALS});
    dotnet_catalog_begin(rig->application.metrics.catalog, rig->reading);
    dotnet_application_fill(&rig->application, &(struct dotnet_owner){TEXT_OF("A")},
                            second * NS_PER_SECOND);
    for (size_t position = 0; (frame = reading_next_frame(rig->reading, &position));) {
        for (size_t row = 0; row < frame->row_count; row++) {
            buffer_add(&rig->shown, frame_instance(frame, row).name);
            for (size_t i = 0; i < frame->schema->counter_count; i++) {
                struct cell cell = frame_cells(frame, row)[i];
                bool is_real =
                    counter_type_is_real(counter_type_find(frame->schema->counters[i].type));

                if (cell.is_present)
                    buffer_add_format(&rig->shown, " %g",
                                      is_real ? cell_real(cell) : (double)cell.value);
            }
            buffer_add_byte(&rig->shown, ';');
        }
    }
    return buffer_string(&rig->shown);
}

/* An event of the runtime's that starts with two numbers. */
static void tell(struct rig *rig, uint32_t id, uint64_t thread, int64_t ms, uint8_t first,
                 uint8_t second)
{
    struct nettrace_kind kind = {.id = id, .is_of_runtime = true};
    const uint8_t payload[] = {first, 0, 0, 0, second, 0, 0, 0};

    nettrace_kind_look_up(&kind);
    dotnet_application_take(
        &rig->application,
        &(struct nettrace_event){ms * NS_PER_MS, thread, &kind, {payload, sizeof payload}});
}

static void collect(struct rig *rig, uint8_t number, uint8_t depth)
{
    tell(rig, DOTNET_GC_START, 1, 1, number, depth);
}

TEST(generation_0_is_absent_until_a_collection_tells_its_count)
{
    struct rig rig = open_rig("\\.NET GC\\*");

    rig.application.is_collector_watched = true;
    assert_string_equal(show(&rig, 0), "A 0 0 0 0;");
    collect(&rig, 41, 1);
    collect(&rig, 50, 2);
    assert_string_equal(show(&rig, 1), "A 50 2 1 0 0;");
    close_rig(&rig);
}

TEST(a_census_may_come_before_or_after_its_collections)
{
    /* It was taken after number 41. */
    static const uint64_t census[] = {30, 7, 4};

    for (uint8_t before = 41; before <= 44; before++) {
        struct rig rig = open_rig("\\.NET GC\\*");

        for (uint8_t number = 41; number <= 44; number++) {
            if (number == before)
                dotnet_collector_take_census(&rig.application.collector, census);
            collect(&rig, number, number % 3);
        }
        assert_string_equal(show(&rig, 0), "A 44 13 5 0 0;");
        close_rig(&rig);
    }
}

TEST(pauses_are_those_for_collections_and_never_overlap)
{
    struct rig rig = open_rig("\\.NET GC\\*");

    collect(&rig, 1, 0);
    tell(&rig, DOTNET_SUSPEND_BEGIN, 9, 1, 0, 0); /* a profiler's */
    tell(&rig, DOTNET_RESTART_END, 9, 5, 0, 0);
    tell(&rig, DOTNET_SUSPEND_BEGIN, 1, 10, 1, 0);
    tell(&rig, DOTNET_SUSPEND_BEGIN, 2, 12, 6, 0);
    tell(&rig, DOTNET_RESTART_END, 1, 20, 0, 0);
    tell(&rig, DOTNET_RESTART_END, 2, 23, 0, 0);
    tell(&rig, DOTNET_SUSPEND_BEGIN, 1, 30, 1, 0);
    dotnet_collector_interrupt(&rig.application.collector);
    tell(&rig, DOTNET_RESTART_END, 1, 9000, 0, 0);
    assert_string_equal(show(&rig, 0), "A 1 0 0 13 2;");
    close_rig(&rig);
}

TEST(types_past_the_limit_are_summed_up)
{
    struct rig rig = open_rig("\\.NET Allocations\\*");
    char name[16];

    for (int i = 0; i < DOTNET_MAX_TYPES + 30; i++) {
        snprintf(name, sizeof name, "T%d", i);
        dotnet_allocations_add(&rig.application.allocations, text_from(name), 10);
    }
    dotnet_allocations_add(&rig.application.allocations, TEXT_OF("T499"), 5);
    assert_contains(show(&rig, 0), "A/T498 10;A/T499 15;A/_Other 300;");
    close_rig(&rig);
}

static void report(struct rig *rig, enum dotnet_rule rule, double value, double weight)
{
    static const char *const names[] = {"total", "last", "mean", "min", "max"};
    const struct dotnet_report each = {
        {true, TEXT_OF("M"), text_from(names[rule]), .type = COUNTER_REAL},
        .rule = rule,
        .value = value,
        .weight = weight,
        .interval_s = 2};

    dotnet_metrics_report(&rig->application.metrics, &each);
}

static void report_all(struct rig *rig, double value, double weight)
{
    for (enum dotnet_rule rule = DOTNET_TOTAL; rule <= DOTNET_MAX; rule++)
        report(rig, rule, value, weight);
}

TEST(a_round_sums_up_the_reports_since_the_last_one)
{
    struct rig rig = open_rig("\\.NET Meter:M\\*");

    report_all(&rig, 10, 1);
    report_all(&rig, 30, 3);
    report_all(&rig, 25, 4);
    report_all(&rig, NAN, 0);
    assert_string_equal(show(&rig, 100), "A 65;A 25;A 25;A 10;A 30;");
    assert_string_equal(show(&rig, 101), "A 65;A 25;A 25;A 10;A 30;");
    report_all(&rig, 20, 1);
    assert_string_equal(show(&rig, 102), "A 85;A 20;A 20;A 20;A 20;");
    report_all(&rig, NAN, 0);
    assert_string_equal(show(&rig, 104), "A 85;A;A;A;A;");
    close_rig(&rig);
}

TEST(reports_of_one_batch_share_its_interval)
{
    struct rig rig = open_rig("\\.NET Meter:M\\*");
    struct dotnet_report rate = {{true, TEXT_OF("M"), TEXT_OF("rate"), .type = COUNTER_TALLY_RATE},
                                 .rule = DOTNET_TOTAL,
                                 .value = 10,
                                 .interval_s = 2};
    struct dotnet_report level = {{true, TEXT_OF("M"), TEXT_OF("level"), .type = COUNTER_REAL},
                                  .rule = DOTNET_LAST_SUM,
                                  .value = 7};

    for (uint64_t i = 0; i < 6; i++) {
        rate.batch = level.batch = 1 + i / 3;
        dotnet_metrics_report(&rig.application.metrics, &rate);
        dotnet_metrics_report(&rig.application.metrics, &level);
        if (i == 4)
            show(&rig, 0);
    }
    assert_string_equal(show(&rig, 1), "A 60;A 21;");
    assert_int_equal(frame_cells(reading_next_frame(rig.reading, &(size_t){0}), 0)->second,
                     4 * SCHEMA_TICKS_PER_SECOND);
    close_rig(&rig);
}

TEST(a_series_that_is_no_longer_reported_is_forgotten)
{
    struct rig rig = open_rig("\\.NET Meter:M\\*");

    report(&rig, DOTNET_LAST, 1, 0);
    report(&rig, DOTNET_TOTAL, 2, 0);
    assert_string_equal(show(&rig, 100), "A 1;A 2;");
    for (int second = 116; second <= 118; second++) {
        report(&rig, DOTNET_TOTAL, 1, 0);
        assert_int_equal(strlen(show(&rig, second)), second == 116 ? 8 : 4);
    }
    assert_string_equal(show(&rig, 119), "A 5;");
    close_rig(&rig);
}

TEST(numbers_are_read_in_any_culture)
{
    assert_near(dotnet_parse_number(TEXT_OF("5.6E-05")), 0.000056);
    assert_near(dotnet_parse_number(TEXT_OF("1,731")), 1.731);
    assert_near(dotnet_parse_number(TEXT_OF("\u221221,5")), -21.5);
    assert_near(dotnet_parse_number(TEXT_OF("\u061C-0\u066B95")), -0.95);
    assert_true(isnan(dotnet_parse_number(TEXT_OF(""))));
    assert_true(isnan(dotnet_parse_number(TEXT_OF("Infinity"))));
    assert_true(isnan(dotnet_parse_number(TEXT_OF("1x"))));
}

static void expect_tags(const char *tags, const char *expected)
{
    struct buffer labels = {.limit = 100};

    dotnet_add_tags(&labels, text_from(tags));
    for (size_t i = 0; i < labels.size; i++) {
        if (labels.data[i] == '\0')
            labels.data[i] = '|';
    }
    assert_text(buffer_text(&labels), expected);
    buffer_release(&labels);
}

TEST(tags_that_hold_separators_are_told_apart_where_they_can_be)
{
    expect_tags("a=1,b=2", "a|1|b|2|");
    expect_tags("route=/a,b=c", "route|/a,b=c|");
    expect_tags("list=x,,y,next=1=1", "list|x,,y|next|1=1|");
    expect_tags("empty=,full=1", "full|1|");
    expect_tags("nonsense", "");
}

TEST(a_command_line_gives_a_name)
{
    static const char *const lines[][2] = {
        {"/usr/bin/dotnet exec /srv/Shop.Api.dll --port 80", "Shop.Api"},
        {"\"C:\\Program Files\\dotnet\\dotnet.exe\" \"C:\\My Shop.DLL\"", "My Shop"},
        {"C:\\Program Files\\Shop\\Shop.exe /quiet", "Shop"},
        {"/srv/shop /etc/shop.json", "shop"},
        {"", ""},
    };

    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_text(dotnet_name_from_command_line(text_from(lines[i][0])), lines[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generation_0_is_absent_until_a_collection_tells_its_count),
        cmocka_unit_test(a_census_may_come_before_or_after_its_collections),
        cmocka_unit_test(pauses_are_those_for_collections_and_never_overlap),
        cmocka_unit_test(types_past_the_limit_are_summed_up),
        cmocka_unit_test(a_round_sums_up_the_reports_since_the_last_one),
        cmocka_unit_test(reports_of_one_batch_share_its_interval),
        cmocka_unit_test(a_series_that_is_no_longer_reported_is_forgotten),
        cmocka_unit_test(numbers_are_read_in_any_culture),
        cmocka_unit_test(tags_that_hold_separators_are_told_apart_where_they_can_be),
        cmocka_unit_test(a_command_line_gives_a_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
