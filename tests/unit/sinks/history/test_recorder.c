#include "base/calendar.h"
#include "sinks/history/recorder.h"
#include "support/history_rig.h"
#include "support/sink_rig.h"

#include <stdlib.h>

enum { SERIES = 1000, MAX_ROUNDS = 2000 };

struct feeder {
    struct sink_plan plan;
    void *sink;
    struct counter_def counters[SERIES];
    char names[SERIES][8];
    struct schema schema;
    struct series series[SERIES];
    struct sample samples[SERIES];
    uint64_t round_count;
};

static struct feeder *feeder_new(void)
{
    struct feeder *self = calloc(1, sizeof *self);

    assert_non_null(self);
    self->schema = (struct schema){"Test", NULL, false, self->counters, SERIES};
    for (uint32_t i = 0; i < SERIES; i++) {
        snprintf(self->names[i], sizeof self->names[i], "c%u", (unsigned)i);
        self->counters[i] = (struct counter_def){self->names[i], COUNTER_DELTA};
        self->series[i] =
            (struct series){"here", &self->schema, NULL, &self->counters[i], i, i + 1, 1};
    }
    return self;
}

/* Each total grows by 1 in a round. */
static void feed(struct feeder *self)
{
    uint64_t total = self->round_count++;
    const struct round round = {HISTORY_RIG_START_NS + (int64_t)total * NS_PER_SECOND,
                                self->samples, SERIES, 1};
    struct error err;

    for (size_t i = 0; i < SERIES; i++)
        self->samples[i] = (struct sample){&self->series[i], {total, 0, 0, true}, 1, {total}};
    assert_true(self->plan.sink_class->send(self->sink, &round, &err));
}

static struct sink_health health_of(const struct feeder *self)
{
    return self->plan.sink_class->health(self->sink);
}

static bool count_ones(void *count, const struct series *series,
                       const struct history_values *values)
{
    (void)series;
    for (size_t i = 0; i < values->count; i++)
        *(uint64_t *)count += values->values[i] == 1;
    return true;
}

static uint64_t ones_in_file(void)
{
    uint64_t count = 0;
    const struct history_scan scan = {INT64_MIN, INT64_MAX, .on_values = count_ones,
                                      .context = &count};
    struct error err;
    struct history *history = history_open(HISTORY_RIG_FILE, &err);

    assert_true(history && history_scan(history, &scan, &err));
    history_close(history);
    return count;
}

/* While the loop stands still no write is seen to end, which is all that a slow disk comes to. */
TEST(rounds_that_overflow_the_queue_are_counted_and_spoil_no_others)
{
    bool is_whole = true;
    const struct recorder_options options = {HISTORY_RIG_FILE, RECORDER_RECORD,
                                             .is_whole = &is_whole};
    struct feeder *feeder = feeder_new();
    struct sink_rig rig;
    struct error err;

    sink_rig_open(&rig);
    feeder->plan = recorder_plan(&options);
    feeder->sink = feeder->plan.sink_class->open(&options, &rig.context, &err);
    assert_non_null(feeder->sink);
    while (health_of(feeder).values_dropped < UINT64_C(3) * SERIES) {
        assert_true(feeder->round_count < MAX_ROUNDS);
        feed(feeder);
    }
    RUN_UNTIL(&rig, health_of(feeder).values_sent > 0);
    feed(feeder);
    assert_int_equal(health_of(feeder).values_dropped, 3 * SERIES);
    feeder->plan.sink_class->close(feeder->sink);
    uv_run(&rig.loop, UV_RUN_DEFAULT);

    assert_false(is_whole);
    assert_int_equal(sink_rig_count_logged(&rig, "does not keep up"), 1);
    assert_int_equal(sink_rig_count_logged(&rig, "3000 values were not recorded"), 1);
    assert_int_equal(ones_in_file(), (feeder->round_count - 3) * SERIES);
    sink_rig_close(&rig);
    free(feeder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(rounds_that_overflow_the_queue_are_counted_and_spoil_no_others),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
