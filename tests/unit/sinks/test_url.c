#include "sinks/url.h"
#include "support/unit.h"

#include <string.h>

static struct url parse(const char *text)
{
    struct url url;
    struct error err;

    if (!url_parse(text_from(text), &url, &err))
        fail_msg("%s", err.message);
    return url;
}

TEST(finds_each_part)
{
    struct url url = parse("otlp+https://me:secret@metrics.example:4318/v1/metrics?a=b@c&d#e=f?");

    assert_text(url.scheme, "otlp+https");
    assert_true(url.has_user);
    assert_text(url.host, "metrics.example");
    assert_int_equal(url.port, 4318);
    assert_text(url.path, "/v1/metrics");
    assert_text(url.user, "me:secret");
    assert_true(url.is_secure);
    assert_text(url.query, "a=b@c&d");
    assert_text(url.options, "e=f?");
    assert_text(parse("otlp+http://h#a=?").options, "a=?");
    assert_text(parse("statsd://h?a=#").options, "a=#");
    assert_text(parse("statsd://[fe80::1%eth0]:1").host, "fe80::1%eth0");
    assert_int_equal(parse("statsd://[::1]").port, 0);
    assert_text(parse("statsd?a=b:c").scheme, "statsd");
}

TEST(says_what_is_wrong)
{
    static const char *const cases[][2] = {
        {"", "a URL such as"},
        {"127.0.0.1:8125", "a URL such as statsd://127.0.0.1:8125, found '127.0.0.1:8125'"},
        {"statsd://", "a host name"},
        {"statsd://:8125", "a host name"},
        {"statsd://a b", "a host name"},
        {"statsd://::1", "in brackets"},
        {"statsd://[::1", "an IPv6 address"},
        {"statsd://[host]", "an IPv6 address"},
        {"statsd://[::1]8125", "a port"},
        {"statsd://h:", "a port"},
        {"statsd://h:0", "a port"},
        {"statsd://h:65536", "a port from 1 to 65535"},
        {"me:secret@h", "a URL such as"},
        {"statsd://me:secret@h:x", "a port"},
        {"statsd://me:secret?x@h", "a port"},
        {"statsd://h:x?token=secret", "a port"},
        {"otlp+http://h:x#token=secret", "a port"},
        {"otlp+http://me:1?secret@h/v1", "%3F"},
        {"otlp+http://me:1#secret@h/v1", "%23"},
        {"otlp+http://h/secret@elsewhere", "%40"},
        {"InstrumentationKey=secret", "a URL such as"},
    };
    struct url url;
    struct error err;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(url_parse(text_from(cases[i][0]), &url, &err));
        assert_contains(err.message, cases[i][1]);
        assert_null(strstr(err.message, "secret"));
    }
}

TEST(decodes_the_query)
{
    struct settings *settings = settings_new();
    struct setting *map = settings_root(settings);
    struct url url = parse("s://h?%61=x%26y%3d+z&&empty=");

    assert_true(url_read_options(&url, settings, map, (struct origin){"--to"}));
    assert_string_equal(setting_find(map, "a")->text, "x&y=+z");
    assert_string_equal(setting_find(map, "empty")->text, "");

    url = parse("s://h?b=%&c=%4&d=%zz&e=%00");
    assert_false(url_read_options(&url, settings, map, (struct origin){"--to"}));
    assert_int_equal(settings_mistake_count(settings), 4);
    assert_contains(settings_remarks(settings)->text, "--to: b: expected two hex digits");
    settings_free(settings);
}

TEST(what_is_no_option_is_not_shown)
{
    struct settings *settings = settings_new();
    struct url url = parse("http://h#token:hunter2&password=a&hunter2&token:hunter2==");

    assert_false(
        url_read_options(&url, settings, settings_root(settings), (struct origin){"--to"}));
    assert_int_equal(settings_mistake_count(settings), 3);
    for (const struct remark *remark = settings_remarks(settings); remark; remark = remark->next)
        assert_null(strstr(remark->text, "hunter2"));
    settings_free(settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_each_part),
        cmocka_unit_test(says_what_is_wrong),
        cmocka_unit_test(decodes_the_query),
        cmocka_unit_test(what_is_no_option_is_not_shown),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
