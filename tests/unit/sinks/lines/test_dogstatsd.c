#include "support/sink_rig.h"

#include <string.h>

static const char *line_of(const char *path, struct text labels)
{
    struct made_series made;

    made_series_init(&made, path, 0);
    made.instance.labels = labels;
    return sink_rig_line("dogstatsd://h", &made.series, -3);
}

TEST(keeps_host_instance_and_labels_out_of_the_name)
{
    assert_string_equal(line_of("\\\\Web-01.corp\\Process(nginx)\\% Time", TEXT_OF("pid\0"
                                                                                   "7\0")),
                        "process.pct_time:-3|g|#host:web-01.corp,instance:nginx,pid:7\n");
}

TEST(cleans_names_and_tags_as_datadog_does)
{
    static const char *const cases[][2] = {
        {"\\.NET CLR\\Non-Paged", "net_clr.non_paged:-3|g\n"},
        {"\\o\\Queue +/sec", "o.queue___sec:-3|g\n"},
        {"\\o\\Queue -/sec", "o.queue_minus_sec:-3|g\n"},
        {"\\3D\\c", "n3d.c:-3|g\n"},
        {"\\o(0,_Total)\\c", "o.c:-3|g|#instance:0_total\n"},
        {"\\o(_Total)\\c", "o.c:-3|g|#instance:_total\n"},
        {"\\o(0 C:)\\c", "o.c:-3|g|#instance:0_c\n"},
        {"\\o(/mnt/Büro)\\c", "o.c:-3|g|#instance:/mnt/büro\n"},
        {"\\o(a|#b:c\nd:1|g)\\c", "o.c:-3|g|#instance:a_b:c_d:1_g\n"},
        {"\\o(|||)\\c", "o.c:-3|g|#instance:-\n"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(line_of(cases[i][0], (struct text){0}), cases[i][1]);
}

TEST(a_label_cannot_pose_as_another_tag)
{
    assert_string_equal(line_of("\\o(i)\\c", TEXT_OF("_Host\0a\0device\0b\0host:x,\0c\0|\0d\0")),
                        "o.c:-3|g|#instance:i,label_host:a,label_device:b,host_x:c,n:d\n");
}

TEST(names_and_tags_stay_within_200_bytes)
{
    char path[1000];

    snprintf(path, sizeof path, "\\o(%0300d)\\%0300d", 0, 0);
    const char *line = line_of(path, (struct text){0});
    assert_int_equal(strcspn(line, ":"), 200);
    assert_int_equal(strlen(strstr(line, "instance:")), 200 + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_host_instance_and_labels_out_of_the_name),
        cmocka_unit_test(cleans_names_and_tags_as_datadog_does),
        cmocka_unit_test(a_label_cannot_pose_as_another_tag),
        cmocka_unit_test(names_and_tags_stay_within_200_bytes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
