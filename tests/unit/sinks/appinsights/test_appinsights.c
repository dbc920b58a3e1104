#include "base/calendar.h"
#include "support/sink_rig.h"

#define URL \
    "appinsights?connection_string=InstrumentationKey=k;IngestionEndpoint=http://127.0.0.1:1"

TEST(a_series_that_ends_or_is_renamed_within_a_window_loses_nothing)
{
    struct made_series old;
    struct made_series renamed;
    struct sink_rig rig;
    const struct sink_class *sink_class;
    struct error err;
    char printed[4000];

    sink_rig_open(&rig);
    rig.context.is_dry_run = true;
    rig.context.echo = tmpfile();
    assert_non_null(rig.context.echo);
    void *sink = sink_rig_open_url(&rig, URL, &sink_class);

    made_series_init(&old, "\\\\h\\o(old)\\c", 0);
    made_series_init(&renamed, "\\\\h\\o(new)\\c", 0)->serial = 2;
    const struct sample samples[] = {{&old.series, .value = 1},
                                     {&old.series, .value = NAN},
                                     {&old.series, .value = 3},
                                     {&renamed.series, .value = 7},
                                     {&renamed.series, .value = 9}};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        const struct round round = {(60 + 15 * (int64_t)i) * NS_PER_SECOND, &samples[i], 1};

        assert_true(sink_class->send(sink, &round, &err));
    }
    assert_int_equal(sink_class->health(sink).values_sent, 3);
    assert_int_equal(sink_class->health(sink).values_queued, 1);
    sink_class->close(sink);

    assert_int_equal(fseek(rig.context.echo, 0, SEEK_SET), 0);
    struct text lines = {printed, fread(printed, 1, sizeof printed, rig.context.echo)};
    assert_true(text_matches(lines, TEXT_OF("*00:01:00.000Z*\"old\"*\"value\":4,\"count\":2,*\n"
                                            "*00:01:00.000Z*\"new\"*\"value\":7,\"count\":1,*\n"
                                            "*00:02:00.000Z*\"new\"*\"value\":9,\"count\":1,*\n")));
    fclose(rig.context.echo);
    sink_rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_series_that_ends_or_is_renamed_within_a_window_loses_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
