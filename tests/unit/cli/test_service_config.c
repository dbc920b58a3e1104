#include "cli/service_config.h"
#include "os/file.h"
#include "support/config_rig.h"
#include "support/scratch.h"

static struct buffer config_from(struct text yaml)
{
    const struct service_places places = {.log_folder = "/logs", .state_folder = "/state"};
    struct buffer config = {.limit = 4096};
    struct error err;

    scratch_write("a.yaml", yaml);
    struct plan *plan = plan_load(&(struct plan_request){"a.yaml", .default_set = "system"});
    assert_string_equal(config_rig_remarks(plan->settings), "");
    assert_true(service_config_add(&config, plan, &places, &(struct log){LOG_LEVEL_ERROR}, &err));
    plan_free(plan);
    return config;
}

TEST(it_needs_no_other_file_and_keeps_each_interval)
{
    scratch_write("b.counters", TEXT_OF("\\\\localhost\\A(x)\\B\n\\C\\D\n"));
    struct buffer config = config_from(TEXT_OF("interval: 10\n"
                                               "exclude: '\\A(y)\\*'\n"
                                               "log: {file: a.log}\n"
                                               "spool: {dir: queue}\n"
                                               "collect:\n"
                                               "  - {set: process, interval: 1m}\n"
                                               "  - set: system\n"
                                               "  - file: b.counters\n"
                                               "  - {path: '\\E\\F', interval: 1s}\n"));

    assert_contains(buffer_string(&config), "\nexclude: '\\A(y)\\*'\n"
                                            "log:\n"
                                            "  file: '/logs/a.log'\n"
                                            "spool:\n"
                                            "  dir: '/state/queue'\n"
                                            "interval: '10s'\n"
                                            "collect:\n"
                                            "  - set: 'process'\n"
                                            "    interval: '1m'\n"
                                            "  - set: 'system'\n"
                                            "  - '\\A(x)\\B'\n"
                                            "  - '\\C\\D'\n"
                                            "  - path: '\\E\\F'\n"
                                            "    interval: '1s'\n");
    buffer_release(&config);
}

TEST(a_secrets_file_gets_its_full_path)
{
    static const char *const spellings[] = {
        "send: {url: 'remote-write+https://127.0.0.1/?a=b', token_file: token}",
        "send: {url: 'remote-write+https://127.0.0.1/?a=b#token_file=token', timeout: 5s}",
        "send: 'remote-write+https://127.0.0.1/?a=b#timeout=5s&token_file=t%6Fken'",
        "send: ['statsd://127.0.0.1', 'remote-write+https://127.0.0.1/?a=b#token_file=token']",
    };
    struct buffer expected = {.limit = 4096};

    scratch_write("token", TEXT_OF("secret"));
    buffer_add_string(&expected, "token_file: '");
    assert_true(file_add_working_folder(&expected));
    buffer_add_string(&expected, "/./token'\n");
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct buffer config = config_from(text_from(spellings[i]));
        struct buffer again = config_from(buffer_text(&config));

        assert_contains(buffer_string(&again), "url: 'remote-write+https://127.0.0.1/?a=b'\n");
        assert_contains(buffer_string(&again), buffer_string(&expected));
        buffer_release(&again);
        buffer_release(&config);
    }
    buffer_release(&expected);
}

TEST(a_change_to_any_byte_or_to_the_length_is_an_edit)
{
    struct buffer config = config_from(TEXT_OF("host: a"));

    assert_true(service_config_is_unedited(buffer_text(&config)));
    for (size_t i = 0; i < config.size; i++) {
        assert_false(service_config_is_unedited(text_head(buffer_text(&config), i)));
        config.data[i]++;
        assert_false(service_config_is_unedited(buffer_text(&config)));
        config.data[i]--;
    }
    buffer_add_byte(&config, '\n');
    assert_false(service_config_is_unedited(buffer_text(&config)));
    buffer_release(&config);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(it_needs_no_other_file_and_keeps_each_interval),
        TEST_IN_FOLDER(a_secrets_file_gets_its_full_path),
        TEST_IN_FOLDER(a_change_to_any_byte_or_to_the_length_is_an_edit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
