#include "sinks/sink.h"
#include "support/unit.h"

#include <string.h>

/* The plan's name, or the first mistake. With a key, the entry is a map. */
static const char *outcome(const char *url, const char *key, const char *value)
{
    static char text[1024];
    struct settings *settings = settings_new();
    struct setting *entry = settings_root(settings);
    struct sink_plan plan;

    entry->origin = (struct origin){"t.yaml", 1};
    if (key)
        settings_add_text(settings, entry, text_from(key), text_from(value),
                          (struct origin){"t.yaml", 3});
    if (url) {
        struct setting *alone = settings_add_text(settings, entry, TEXT_OF("url"), text_from(url),
                                                  (struct origin){"t.yaml", 2});
        entry = key ? entry : alone;
    }

    const struct setting *last = entry->last;
    bool is_right = sink_plan_read(settings, entry, &plan);
    assert_ptr_equal(entry->last, last);
    assert_int_equal(is_right, settings_mistake_count(settings) == 0);
    snprintf(text, sizeof text, "%s", is_right ? plan.name : settings_remarks(settings)->text);
    settings_free(settings);
    return text;
}

TEST(names_an_output_by_scheme_host_and_port)
{
    static const char *const cases[][2] = {
        {"statsd://h?prefix=a&packet_size=1432&names=perftap", "statsd://h:8125"},
        {"StatSite://h/?timestamps=true", "statsite://h:8125"},
        {"dogstatsd://[::1]", "dogstatsd://[::1]:8125"},
        {"graphite://h?tags=true&queue_size=16MB", "graphite://h:2003"},
        {"graphite+udp://h:1?packet_size=8KB", "graphite+udp://h:1"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(outcome(cases[i][0], NULL, NULL), cases[i][1]);
}

TEST(says_what_would_be_right)
{
    static const char *const cases[][2] = {
        {"statd://h", "t.yaml:2: url: unknown scheme 'statd'; did you mean 'statsd'? The schemes"},
        {"ftp://h", "'ftp'; the schemes are statsd, statsite, dogstatsd, graphite, graphite+udp"},
        {"statsd", "statsd needs a host; expected statsd://HOST[:8125]"},
        {"graphite://h/a", "graphite takes no path"},
        {"statsd://me:secret@h", "takes no user or password"},
        {"statsd://h?prefx=a", "unknown key 'prefx'; did you mean 'prefix'?"},
        {"statsd://h?packet_size=70000", "packet_size: expected a size from 64"},
        {"statsd://h?names=x", "expected tacho or perftap"},
        {"statsd://h?timestamps=true", "unknown key 'timestamps'"},
        {"statsite://h?tags=true", "unknown key 'tags'"},
        {"dogstatsd://h?names=perftap", "unknown key 'names'"},
        {"graphite://h?packet_size=512", "unknown key 'packet_size'"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *mistake = outcome(cases[i][0], NULL, NULL);

        assert_contains(mistake, cases[i][1]);
        assert_null(strstr(mistake, "secret"));
    }
}

TEST(takes_options_from_the_entry_and_from_its_url)
{
    assert_string_equal(outcome("statsd://h?names=perftap", "prefix", "a"), "statsd://h:8125");
    assert_contains(outcome("statsd://h", "packet_size", "x"), "t.yaml:3: packet_size: expected");
    assert_contains(outcome("statsd://h?prefix=b", "prefix", "a"), "prefix: given twice");
    assert_contains(outcome(NULL, "prefix", "a"), "t.yaml:1: send: expected a URL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_an_output_by_scheme_host_and_port),
        cmocka_unit_test(says_what_would_be_right),
        cmocka_unit_test(takes_options_from_the_entry_and_from_its_url),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
