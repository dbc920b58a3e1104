#include "support/sink_rig.h"
#include "web/stream.h"

#include <stdlib.h>

struct rig {
    struct dialog *dialog;
    struct stream *stream;
    struct json_answer taken;
    struct made_series made[2];
};

static int set_up(void **state)
{
    static struct rig rig;
    const struct request request = {.query = TEXT_OF("path=%5CO(*)%5CA+b")};

    rig = (struct rig){dialog_new(&request, 0)};
    rig.stream = stream_open(rig.dialog);
    *state = &rig;
    return rig.stream == NULL;
}

static int tear_down(void **state)
{
    struct rig *rig = *state;

    stream_close(rig->stream);
    dialog_abandon(rig->dialog);
    buffer_release(&rig->taken.bytes);
    return 0;
}

/* What the client gets for the round. */
static const char *send_round(struct rig *rig, const struct sample *samples, size_t count,
                              uint32_t due)
{
    assert_true(stream_send(rig->stream, &(struct round){7000000, samples, count, due}));
    buffer_truncate(&rig->taken.bytes, 0);
    assert_int_equal(dialog_take(rig->dialog, &rig->taken), DIALOG_STREAMING);
    return buffer_string(&rig->taken.bytes);
}

static struct series *make(struct rig *rig, uint32_t slot, const char *path, uint64_t serial)
{
    struct series *series = made_series_init(&rig->made[slot], path, slot);

    series->slot = slot;
    series->serial = serial;
    series->interval = 1;
    return series;
}

TEST(a_name_that_passes_on_ends_before_its_new_value)
{
    struct rig *rig = *state;
    struct sample samples[] = {{make(rig, 0, "\\O(w)\\A b", 1), .value = 1},
                               {make(rig, 1, "\\O(w#1)\\A b", 2), .value = NAN}};

    assert_contains(send_round(rig, samples, 2, 1), "{\"t\":7,\"v\":[1,1,2,null]}\n\n");
    samples[0] = (struct sample){make(rig, 1, "\\O(w)\\A b", 3), .value = 2.5};
    assert_contains(send_round(rig, samples, 1, 1), "[1,null,2,null,3,2.5]");
    make(rig, 1, "\\O(w)\\A b", 4);
    assert_string_equal(send_round(rig, samples, 1, 1),
                        "event: round\ndata: {\"t\":7,\"v\":[3,2.5]}\n\n");
}

TEST(a_series_ends_only_when_it_was_due_and_has_not_come_late)
{
    struct rig *rig = *state;
    const struct sample sample = {make(rig, 0, "\\O(w)\\A b", 1), .value = 5};

    assert_contains(send_round(rig, &sample, 1, 1), "\"v\":[1,5]");
    assert_contains(send_round(rig, NULL, 0, 2), "\"v\":[]");
    assert_contains(send_round(rig, &sample, 1, 0), "\"v\":[1,5]");
    assert_contains(send_round(rig, NULL, 0, 1), "\"v\":[]");
    assert_contains(send_round(rig, NULL, 0, 1), "\"v\":[1,null]");
    assert_contains(send_round(rig, &sample, 1, 1), "[{\"id\":2,");
}

TEST(series_past_the_limit_get_a_notice_and_a_laggard_is_dropped)
{
    enum { COUNT = STREAM_MAX_SERIES + 1 };
    struct rig *rig = *state;
    struct series *series = calloc(COUNT, sizeof *series);
    struct sample *samples = calloc(COUNT, sizeof *samples);
    size_t rounds = 0;

    for (uint32_t i = 0; series && samples && i < COUNT; i++) {
        series[i] = *make(rig, 0, "\\O(w)\\A b", i + 1);
        series[i].slot = i;
        samples[i] = (struct sample){&series[i], .value = 1};
    }
    while (!strstr(send_round(rig, samples, COUNT, 1), "event: notice"))
        assert_true(++rounds < 3);
    assert_contains(buffer_string(&rig->taken.bytes), ",5000,1]}");
    while (stream_send(rig->stream, &(struct round){0, samples, COUNT, 1}))
        assert_true(++rounds < DIALOG_MAX_LAG_BYTES / STREAM_MAX_SERIES);
    assert_true(dialog_is_broken(rig->dialog));
    free(samples);
    free(series);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_RIG(a_name_that_passes_on_ends_before_its_new_value),
        TEST_WITH_RIG(a_series_ends_only_when_it_was_due_and_has_not_come_late),
        TEST_WITH_RIG(series_past_the_limit_get_a_notice_and_a_laggard_is_dropped),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
