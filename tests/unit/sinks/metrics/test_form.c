/* The names of counters' metrics, words included. */
#include "sinks/metrics/form.h"
#include "support/unit.h"

enum { SAMPLE_FRACTION = 0x20C20400, MULTI_TIMER = 0x22410500, MULTI_INVERSE = 0x23510500 };

struct example {
    const char *object;
    struct counter_def counter;
    const char *names; /* each with what a raw 1000 becomes */
};

static void check(const struct example *examples, size_t count, bool is_windows_exporter)
{
    struct buffer names = {.limit = 1000};

    for (const struct example *example = examples; example < examples + count; example++) {
        const struct schema schema = {example->object, "", true, &example->counter, 1};
        struct form forms[FORM_MAX_PARTS];
        size_t parts = (is_windows_exporter ? form_windows_exporter
                                            : form_default)(&schema, &example->counter, forms);

        buffer_truncate(&names, 0);
        for (size_t i = 0; i < parts; i++)
            buffer_add_format(&names, "%s%s=%.10g", i > 0 ? " " : "", forms[i].name,
                              1000 * forms[i].recipe.scale.multiplier /
                                  forms[i].recipe.scale.divisor);
        assert_text(buffer_text(&names), example->names);
    }
    buffer_release(&names);
}

TEST(each_formula_has_its_parts_and_suffixes)
{
    static const struct example examples[] = {
        {"O", {"Threads", COUNTER_VALUE}, "tacho_o_threads=1000"},
        {"O", {"Load", COUNTER_REAL}, "tacho_o_load=1000"},
        {"O", {"Kills", COUNTER_DELTA}, "tacho_o_kills_total=1000"},
        {"O", {"Collections", COUNTER_RUNNING}, "tacho_o_collections_total=1000"},
        {"O", {"Pages/sec", COUNTER_RATE}, "tacho_o_pages_total=1000"},
        {"O", {"% User Time", COUNTER_BUSY}, "tacho_o_user_time_seconds_total=0.0001"},
        {"O", {"% Work", COUNTER_BUSY_INVERSE}, "tacho_o_not_work_seconds_total=0.0001"},
        {"O", {"Queue", COUNTER_QUEUE, .frequency = 500}, "tacho_o_queue_seconds_total=2"},
        {"O", {"% Free", COUNTER_FRACTION}, "tacho_o_free_part=1000 tacho_o_free_whole=1000"},
        {"O",
         {"Hits", SAMPLE_FRACTION},
         "tacho_o_hits_part_total=1000 tacho_o_hits_whole_total=1000"},
        {"O", {"Up", COUNTER_ELAPSED}, "tacho_o_up_start_timestamp_seconds=1000"},
        {"O", {"Use", MULTI_TIMER}, "tacho_o_use_total=1000 tacho_o_use_items=1000"},
        {"O",
         {"Use", MULTI_INVERSE},
         "tacho_o_not_use_seconds_total=0.0001 tacho_o_use_items=1000"},
        {"O",
         {"sec/Read", COUNTER_AVERAGE_TIME, .frequency = 250},
         "tacho_o_seconds_per_read_sum_total=4 tacho_o_seconds_per_read_count_total=1000"},
        {"O",
         {"Wait (ms)", COUNTER_AVERAGE, .unit = UNIT_MILLISECONDS},
         "tacho_o_wait_seconds_sum_total=1 tacho_o_wait_seconds_count_total=1000"},
    };

    check(examples, COUNT_OF(examples), false);
}

TEST(units_become_base_units_at_the_end)
{
    static const struct example examples[] = {
        {"O",
         {"Free MBytes", COUNTER_VALUE, .unit = UNIT_MEGABYTES},
         "tacho_o_free_bytes=1048576000"},
        {"O", {"Size in KiB", COUNTER_VALUE, .unit = UNIT_KILOBYTES}, "tacho_o_size_bytes=1024000"},
        {"O",
         {"Bytes Sent/sec", COUNTER_RATE, .unit = UNIT_BYTES},
         "tacho_o_sent_bytes_total=1000"},
        {"O", {"Bytes Total/sec", COUNTER_RATE, .unit = UNIT_BYTES}, "tacho_o_bytes_total=1000"},
        {"O", {"Bytes/sec", COUNTER_VALUE, .unit = UNIT_BYTES}, "tacho_o_bytes_per_second=1000"},
        {"O",
         {"Speed", COUNTER_VALUE, .unit = UNIT_BITS_PER_SECOND},
         "tacho_o_speed_bytes_per_second=125"},
        {"O", {"% of Most", COUNTER_VALUE, .unit = UNIT_PERCENT}, "tacho_o_of_most_ratio=10"},
        {"O", {"Clock", COUNTER_VALUE, .unit = UNIT_MEGAHERTZ}, "tacho_o_clock_hertz=1000000000"},
    };

    check(examples, COUNT_OF(examples), false);
}

TEST(any_name_becomes_words_that_promtool_accepts)
{
    static const struct example examples[] = {
        {"PhysicalDisk", {"Free & Zero", COUNTER_VALUE}, "tacho_physical_disk_free_and_zero=1000"},
        {"MSSQL$A:Locks", {"# of I/O", COUNTER_VALUE}, "tacho_mssql_a_locks_of_io=1000"},
        {"O", {"Thread Count", COUNTER_VALUE}, "tacho_o_thread_count_value=1000"},
        {"O", {"Errors Total", COUNTER_VALUE}, "tacho_o_errors_total_value=1000"},
        {"O", {"Errors Total", COUNTER_DELTA}, "tacho_o_errors_total=1000"},
        {"O", {"Calls > 100 ms", COUNTER_VALUE}, "tacho_o_calls_above_100ms=1000"},
        {"O", {"Drop Counter", COUNTER_VALUE}, "tacho_o_dropcounter=1000"},
        {"O", {"Öl\n\xff", COUNTER_VALUE}, "tacho_o_u00f6l_ufffd=1000"},
        {"", {"%", COUNTER_VALUE}, "tacho=1000"},
    };

    check(examples, COUNT_OF(examples), false);
}

TEST(long_names_are_cut_before_their_suffixes)
{
    char name[2000] = "";
    struct form forms[FORM_MAX_PARTS];

    for (size_t i = 0; i + 1 < sizeof name; i++)
        name[i] = "a "[i % 2];

    const struct counter_def counter = {name, COUNTER_AVERAGE, .unit = UNIT_BITS_PER_SECOND};
    assert_int_equal(form_default(&(struct schema){name, "", true, &counter, 1}, &counter, forms),
                     2);
    assert_contains(forms[1].name, "_a_bytes_per_second_count_total");
}

TEST(a_gauge_gives_way_to_the_rate_of_its_name)
{
    static const struct counter_def counters[] = {{"Sent", COUNTER_VALUE},
                                                  {"Sent / Sec", COUNTER_RATE}};
    struct form forms[FORM_MAX_PARTS];

    form_default(&(struct schema){"O", "", true, counters, 2}, &counters[0], forms);
    assert_string_equal(forms[0].name, "tacho_o_sent_value");
}

TEST(windows_exporter_has_its_own_names_and_units)
{
    static const struct example examples[] = {
        {"LogicalDisk",
         {"% Free Space", COUNTER_FRACTION},
         "windows_logical_disk_size_bytes=1048576000"},
        {"PhysicalDisk",
         {"% idle time", COUNTER_BUSY},
         "windows_physical_disk_idle_seconds_total=0.0001"},
        {"Processor Information",
         {"Processor Frequency", COUNTER_VALUE, .unit = UNIT_MEGAHERTZ},
         "windows_cpu_core_frequency_mhz=1000"},
        {"Processor Information",
         {"% Processor Utility", COUNTER_AVERAGE, .unit = UNIT_PERCENT},
         "windows_cpu_processor_utility_total=1000 windows_cpu_processor_rtc_total=1000"},
        {"Processor", {"% Idle Time", COUNTER_BUSY}, ""},
    };

    check(examples, COUNT_OF(examples), true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_formula_has_its_parts_and_suffixes),
        cmocka_unit_test(units_become_base_units_at_the_end),
        cmocka_unit_test(any_name_becomes_words_that_promtool_accepts),
        cmocka_unit_test(long_names_are_cut_before_their_suffixes),
        cmocka_unit_test(a_gauge_gives_way_to_the_rate_of_its_name),
        cmocka_unit_test(windows_exporter_has_its_own_names_and_units),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
