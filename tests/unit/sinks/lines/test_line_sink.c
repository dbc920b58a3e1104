#include "support/receiver.h"
#include "support/sink_rig.h"

#define LONG "0123456789012345678901234567890123456789012345678901234567890123456789"

TEST(fills_datagrams_with_whole_lines)
{
    static const struct {
        const char *path;
        double value;
    } values[] = {
        {"\\o\\exactly_32_bytes_long_a", 1},
        {"\\o\\exactly_32_bytes_long_b", 2},
        {"\\o\\exactly_32_bytes_long_c", 3},
        {"\\o\\its_zero_would_fit", -4},
        {"\\o\\" LONG, 5},
        {"\\o\\gap", NAN},
        {"\\o\\same name", 6},
        {"\\o\\same_name", 7},
    };
    static struct made_series made[COUNT_OF(values)];
    static struct receiver receiver;
    struct sample samples[COUNT_OF(values)];
    const struct sink_class *sink_class;
    struct sink_rig rig;
    struct error err;
    char url[80];

    for (uint32_t i = 0; i < COUNT_OF(values); i++)
        samples[i] = (struct sample){made_series_init(&made[i], values[i].path, i),
                                     .value = values[i].value};
    sink_rig_open(&rig);
    assert_true(receiver_start(&receiver, &rig.loop));
    snprintf(url, sizeof url, "statsd://127.0.0.1:%u?packet_size=64&prefix=p", receiver.port);
    void *sink = sink_rig_open_url(&rig, url, &sink_class);
    assert_true(sink_class->send(sink, &(struct round){0, samples, COUNT_OF(samples)}, &err));

    RUN_UNTIL(&rig, receiver_has(&receiver, "same_name"));
    assert_text(buffer_text(&receiver.received),
                "p.o.exactly_32_bytes_long_a:1|g\np.o.exactly_32_bytes_long_b:2|g\n" RECEIVER_END
                "p.o.exactly_32_bytes_long_c:3|g\n" RECEIVER_END
                "p.o.its_zero_would_fit:0|g\np.o.its_zero_would_fit:-4|g\n" RECEIVER_END "p.o." LONG
                ":5|g\n" RECEIVER_END "p.o.same_name:6|g\n" RECEIVER_END);
    assert_int_equal(sink_class->health(sink).values_sent, 6);
    assert_int_equal(sink_class->health(sink).values_dropped, 1);
    sink_class->close(sink);
    receiver_stop(&receiver);
    sink_rig_close(&rig);
}

TEST(ends_the_run_when_it_cannot_print)
{
    struct made_series made;
    const struct sample sample = {made_series_init(&made, "\\o\\c", 0)};
    const struct sink_class *sink_class;
    struct sink_rig rig;
    struct error err;

    sink_rig_open(&rig);
    rig.context.is_dry_run = true;
    rig.context.echo = fopen(TESTS_FOLDER "/CMakeLists.txt", "r");
    assert_non_null(rig.context.echo);
    void *sink = sink_rig_open_url(&rig, "statsd://h", &sink_class);
    assert_false(sink_class->send(sink, &(struct round){0, &sample, 1}, &err));
    assert_contains(err.message, "cannot print the lines for statsd://h:8125");
    sink_class->close(sink);
    fclose(rig.context.echo);
    sink_rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_datagrams_with_whole_lines),
        cmocka_unit_test(ends_the_run_when_it_cannot_print),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
