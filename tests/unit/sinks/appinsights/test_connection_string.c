#include "sinks/appinsights/connection_string.h"
#include "support/unit.h"

TEST(finds_the_key_and_the_endpoint)
{
    static const char *const cases[][2] = {
        {"InstrumentationKey=k", "https://dc.services.visualstudio.com/v2/track"},
        {" ingestionendpoint = http://h:1/a/ ;; INSTRUMENTATIONKEY=k;", "http://h:1/a/v2/track"},
        {"InstrumentationKey=k;EndpointSuffix=ai.test", "https://dc.ai.test/v2/track"},
        {"InstrumentationKey=k;EndpointSuffix=ai.test;Location=w", "https://w.dc.ai.test/v2/track"},
        {"EndpointSuffix=x;IngestionEndpoint=https://h;InstrumentationKey=k", "https://h/v2/track"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer url = {.limit = 100};
        struct text key;
        struct error err;

        assert_true(connection_string_parse(text_from(cases[i][0]), &key, &url, &err));
        assert_text(key, "k");
        assert_text(buffer_text(&url), cases[i][1]);
        buffer_release(&url);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_key_and_the_endpoint),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
