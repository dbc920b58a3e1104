#include "sinks/appinsights/item.h"
#include "support/sink_rig.h"

#include <float.h>
#include <string.h>

TEST(keeps_the_deviation_of_large_values)
{
    struct aggregate aggregate = {0};
    struct buffer out = {.limit = 1000};

    assert_true(aggregate_add(&aggregate, 1e12 + 3) && aggregate_add(&aggregate, 1e12 - 3));
    assert_false(aggregate_add(&aggregate, DBL_MAX));
    item_add_aggregate(&out, &aggregate);
    assert_contains(buffer_string(&out), "\"value\":2000000000000,\"count\":2,\"min\":999999999997,"
                                         "\"max\":1000000000003,\"stdDev\":3}");
    buffer_release(&out);
}

TEST(the_instance_and_its_labels_are_dimensions)
{
    struct made_series made;
    struct buffer out = {.limit = 1000};

    made_series_init(&made, "\\\\h\\.NET Allocations(shop/\"A\")\\Allocated Memory", 0);
    made.instance.labels = TEXT_OF("Type\0A\0object\0B\0");
    item_add_names(&out, &made.series, "role", 1000);
    assert_contains(
        buffer_string(&out),
        "\"object\":\".NET Allocations\",\"instance\":\"shop/\\\"A\\\"\",\"Type\":\"A\","
        "\"label_object\":\"B\"},"
        "\"metrics\":[{\"ns\":\"dotnet.gc\",\"name\":\"Allocated Memory\"");
    buffer_release(&out);
}

TEST(long_names_are_cut_between_characters_and_stay_distinct)
{
    struct buffer out[2] = {{.limit = 1000}, {.limit = 1000}};

    for (int i = 0; i < 2; i++) {
        struct buffer name = {.limit = 1000};
        struct made_series made;

        while (name.size < 400)
            buffer_add_string(&name, "é");
        buffer_add_format(&name, "%d", i);
        made_series_init(&made, "\\\\h\\o\\c", 0);
        made.counter.name = buffer_string(&name);
        item_add_names(&out[i], &made.series, "role", 1000);
        assert_int_equal(strlen(strstr(buffer_string(&out[i]), "é")), 149 + 1);
        assert_contains(buffer_string(&out[i]), "é~");
        buffer_release(&name);
    }
    assert_string_not_equal(buffer_string(&out[0]), buffer_string(&out[1]));
    buffer_release(&out[0]);
    buffer_release(&out[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_the_deviation_of_large_values),
        cmocka_unit_test(the_instance_and_its_labels_are_dimensions),
        cmocka_unit_test(long_names_are_cut_between_characters_and_stay_distinct),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
