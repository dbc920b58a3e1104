#include "config/perftap_installer.h"
#include "support/config_rig.h"

enum { MAX_OPTIONS = 8 };

static struct settings *load(const char *const options[MAX_OPTIONS])
{
    struct settings *settings = settings_new();
    size_t count = 0;

    while (options[count])
        count++;
    perftap_installer_load(settings, options, count);
    return settings;
}

TEST(empty_and_missing_options_have_perftaps_defaults)
{
    struct settings *settings = load((const char *[MAX_OPTIONS]){"HOSTNAME=::1", "Port= ", "key="});

    assert_string_equal(config_rig_tree(settings_root(settings)),
                        "{interval: 00:00:05, collect: [{set: system}], "
                        "send: [{url: statsite://[::1]:8125, names: perftap}]}");
    assert_string_equal(config_rig_remarks(settings), "");
    settings_free(settings);
}

TEST(lists_split_at_semicolons_but_not_inside_a_path)
{
    struct settings *settings = load((const char *[MAX_OPTIONS]){
        "HostName=localhost", "Port=1", "Key=a=b", "Format=statsd", "SampleInterval=00:01:00",
        "DefinitionPaths=a; C:\\b c.counters;", "CounterNames=\\A(x;y)\\B; \\C\\D;"});

    assert_string_equal(config_rig_tree(settings_root(settings)),
                        "{interval: 00:01:00, collect: [{set: a}, {set: C:\\b c.counters}, "
                        "{path: \\A(x;y)\\B}, {path: \\C\\D}], "
                        "send: [{url: statsd://localhost:1, prefix: a=b, names: perftap}]}");
    settings_free(settings);
}

TEST(a_mistake_names_its_option)
{
    static const struct {
        const char *options[MAX_OPTIONS];
        const char *remark;
    } cases[] = {
        {{"Port=1"}, "HostName is required"},
        {{"localhost"}, "expected NAME=VALUE"},
        {{"HostName=localhost", "Prot=1"}, "did you mean 'Port'"},
        {{"HostName=localhost?prefix=a"}, "HostName: hostName: expected a host name"},
        {{"HostName=localhost", "Port=0"}, "Port: port: expected"},
        {{"HostName=localhost", "Key=a.b"}, "Key: prefixKey: expected"},
        {{"HostName=localhost", "Format=graphite"}, "Format: format: expected"},
        {{"HostName=localhost", "DefinitionPaths=;"}, "nothing to collect"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct settings *settings = load(cases[i].options);

        assert_int_equal(settings_mistake_count(settings), 1);
        assert_contains(config_rig_remarks(settings), cases[i].remark);
        settings_free(settings);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(empty_and_missing_options_have_perftaps_defaults),
        cmocka_unit_test(lists_split_at_semicolons_but_not_inside_a_path),
        cmocka_unit_test(a_mistake_names_its_option),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
