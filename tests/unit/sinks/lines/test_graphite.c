#include "support/sink_rig.h"

#define END " " SINK_RIG_TIME "\n"

TEST(sends_name_value_and_time)
{
    struct made_series made;
    const struct series *series = made_series_init(&made, "\\\\h\\o(a\xc2\xa0z)\\c", 0);

    assert_string_equal(sink_rig_line("graphite://h", series, -3), "h.o.a_z.c -3" END);
    assert_string_equal(sink_rig_line("graphite+udp://h?names=perftap", series, 1.5),
                        "h.o.a_z.c 1.5" END);
}

TEST(can_keep_the_trees_that_statsite_made)
{
    const char *url = "graphite://h?prefix=statsite.kv.PerfTap&timer_suffix=.mean"
                      "&timer_prefix=statsite.timers.PerfTap";
    struct made_series made;
    const struct series *series = made_series_init(&made, "\\\\h\\o\\c", 0);

    assert_string_equal(sink_rig_line(url, series, 1), "statsite.kv.PerfTap.h.o.c 1" END);
    made.counter.type = COUNTER_AVERAGE_TIME;
    assert_string_equal(sink_rig_line(url, series, 1), "statsite.timers.PerfTap.h.o.c.mean 1" END);
    assert_string_equal(sink_rig_line("graphite://h?prefix=P", series, 1), "P.h.o.c 1" END);
}

TEST(tags_keep_their_text_but_for_what_carbon_would_misread)
{
    struct made_series made;
    const struct series *series = made_series_init(&made, "\\\\Web.corp\\o(~Ä;x=1 2\n{\"})\\c", 0);

    made.instance.labels = TEXT_OF("name\0a\0instance\0b\0k;!^= \0C:\\~\0");
    assert_string_equal(sink_rig_line("graphite://h?tags=true", series, 1),
                        "o.c;host=Web.corp;instance=_Ä_x=1_2_{_};label_name=a;label_instance=b;"
                        "k_____=C:\\~ 1" END);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sends_name_value_and_time),
        cmocka_unit_test(can_keep_the_trees_that_statsite_made),
        cmocka_unit_test(tags_keep_their_text_but_for_what_carbon_would_misread),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
