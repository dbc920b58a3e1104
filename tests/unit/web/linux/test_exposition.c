/* Windows' counters under their default names, before Prometheus' own linter. */
#include "config/counters_file.h"
#include "config/sets.h"
#include "support/block_rig.h"
#include "support/sink_rig.h"
#include "web/snapshot.h"

#include <sys/wait.h>

enum { COMMAND_NOT_FOUND = 127 };

struct rig {
    struct sink_rig sinks;
    struct metric_table *table;
    struct buffer text;
    uint32_t series_count;
};

static int set_up(void **state)
{
    static struct rig rig;

    sink_rig_open(&rig.sinks);
    rig.text = (struct buffer){.limit = SNAPSHOT_MAX_TEXT_BYTES};
    rig.table = metric_table_new(
        &(struct metric_table_setup){.encode = snapshot_encode, .log = &rig.sinks.log, "out"});
    *state = &rig;
    return 0;
}

static int tear_down(void **state)
{
    struct rig *rig = *state;

    metric_table_free(rig->table);
    buffer_release(&rig->text);
    sink_rig_close(&rig->sinks);
    return 0;
}

static void lint(struct rig *rig, size_t least_count)
{
    struct snapshot snapshot = {0};
    FILE *promtool = popen("promtool check metrics", "w"); /* NOLINT(cert-env33-c) */

    assert_true(snapshot_take(&snapshot, rig->table));
    assert_true(snapshot.metric_count >= least_count);
    snapshot_write(&snapshot, EXPOSITION_TEXT, &rig->text, NULL, NULL);
    snapshot_release(&snapshot);
    fputs(buffer_string(&rig->text), promtool);

    int status = pclose(promtool);
    if (WEXITSTATUS(status) == COMMAND_NOT_FOUND)
        skip();
    assert_int_equal(status, 0);
}

TEST(real_blocks_are_clean_and_lose_nothing)
{
    struct rig *rig = *state;
    struct block_rig *blocks = block_rig_new_real();

    block_rig_feed_real(blocks, 0);

    const struct round round = tracker_round(blocks->tracker);
    metric_table_update(rig->table, &round);
    block_rig_free(blocks);
    lint(rig, 1400);
    assert_text(buffer_text(&rig->sinks.logged), "");
    assert_contains(buffer_string(&rig->text), "\ntacho_system_processes 50\n");
}

/* No type is known for a bare name, so each is tried with one of every kind. */
static void add_in_every_form(struct rig *rig, struct text object, struct text name)
{
    static const struct counter_def forms[] = {
        {"", COUNTER_VALUE},        {"", COUNTER_VALUE, .unit = UNIT_KILOBYTES},
        {"", COUNTER_RATE},         {"", COUNTER_AVERAGE, .unit = UNIT_MILLISECONDS},
        {"", COUNTER_BUSY_INVERSE}, {"", COUNTER_FRACTION},
        {"", COUNTER_ELAPSED},
    };
    struct made_series made;
    char path[PATH_MAX_SIZE];

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        snprintf(path, sizeof path, "\\%.*s\\%.*s", TEXT_ARGS(object), TEXT_ARGS(name));
        made_series_init(&made, path, rig->series_count++)->interval = 1;
        made.counter.type = forms[i].type;
        made.counter.unit = forms[i].unit;
        metric_table_update(rig->table, &(struct round){1, &(struct sample){&made.series}, 1, 0});
    }
}

TEST(the_names_in_the_sets_are_clean)
{
    struct rig *rig = *state;
    struct buffer names = {.limit = 1000};
    struct error err;

    sets_add_names(&names);
    for (struct text rest = buffer_text(&names), name; text_next_part(&rest, ',', &name);) {
        struct counters_file file = {text_from(sets_find(text_trim(name))->content)};
        struct path path;

        for (struct text line; counters_file_next(&file, &line) && path_parse(line, &path, &err);)
            add_in_every_form(rig, path.object, path.counter);
    }
    buffer_release(&names);
    lint(rig, 2000);
}

TEST(awkward_names_are_clean)
{
    struct rig *rig = *state;
    struct text names = TEXT_OF(
        "Latency (ms)|Megabytes Sent|Kilobytes/s|Up Days|Hours|Histogram Bucket|Gauge|Sum|Count|"
        "Summary Total|Bits/sec|Drive D|Queue B size|Created|camelCaseName|a:b|Объём|100|_|"
        "Microseconds per GB|Temperature Fahrenheit|Total Total/sec|s|M");

    for (struct text name; text_next_part(&names, '|', &name);) {
        add_in_every_form(rig, TEXT_OF("Vendor"), name);
        add_in_every_form(rig, text_head(name, text_find(name, '(')), TEXT_OF("*"));
    }
    lint(rig, 300);
}

TEST(a_gauge_that_windows_exporter_calls_a_total_stays_a_gauge)
{
    struct rig *rig = *state;
    struct snapshot snapshot = {0};
    struct made_series made;

    metric_table_free(rig->table);
    rig->table = metric_table_new(
        &(struct metric_table_setup){METRIC_NAMES_WINDOWS_EXPORTER, .encode = snapshot_encode});
    made_series_init(&made, "\\Memory\\Pool Nonpaged Allocs", 0)->interval = 1;
    metric_table_update(rig->table,
                        &(struct round){1, &(struct sample){&made.series, .value = 5}, 1, 1});
    assert_true(snapshot_take(&snapshot, rig->table));
    snapshot_write(&snapshot, EXPOSITION_OPENMETRICS, &rig->text, NULL, NULL);
    snapshot_release(&snapshot);
    assert_contains(buffer_string(&rig->text),
                    "# TYPE windows_memory_pool_nonpaged_allocs_total gauge\n"
                    "windows_memory_pool_nonpaged_allocs_total 5\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_RIG(real_blocks_are_clean_and_lose_nothing),
        TEST_WITH_RIG(the_names_in_the_sets_are_clean),
        TEST_WITH_RIG(awkward_names_are_clean),
        TEST_WITH_RIG(a_gauge_that_windows_exporter_calls_a_total_stays_a_gauge),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
