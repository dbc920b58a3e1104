#include "support/sink_rig.h"

#include "base/calendar.h"
#include "sinks/http/otlp.h"

#define URL "otlp+http://127.0.0.1"
#define RESOURCE(host) \
    "# resource{host.name=\"" host "\",service.name=\"tacho\",service.instance.id=\"" host "\"}\n"
#define AT(second) "2024-01-01T00:00:0" #second ".000Z"

static struct round round_at(int64_t second, const struct sample *sample)
{
    return (struct round){SINK_RIG_TIME_NS + second * NS_PER_SECOND, sample, 1, 1};
}

static struct series *made_total(struct made_series *made, uint32_t number, uint64_t identity)
{
    made_series_init(made, "\\\\h\\Queue(a)\\Jobs/sec", number)->interval = 1;
    made->counter.type = COUNTER_RATE;
    made->instance.identity = identity;
    return &made->series;
}

TEST(a_sum_starts_anew_after_a_reset_and_with_another_instance)
{
    struct made_series made[3];
    const struct series *first = made_total(&made[0], 0, 41);
    const struct sample samples[] = {
        {first, .totals = {100}},
        {first, .totals = {150}},
        {first, .totals = {20}},
        {made_total(&made[1], 1, 41), .totals = {30}}, /* the same, as a reload may bring it */
        {made_total(&made[2], 2, 42), .totals = {9000}},
    };
    struct round rounds[COUNT_OF(samples)];

    for (size_t i = 0; i < COUNT_OF(samples); i++)
        rounds[i] = round_at((int64_t)i, &samples[i]);

    const char *lines = sink_rig_rounds(URL, rounds, COUNT_OF(rounds));
    assert_contains(lines, "tacho_queue_jobs_total{name=\"a\"} 100 " AT(0) " sum since " AT(0));
    assert_contains(lines, " 150 " AT(1) " sum since " AT(0));
    assert_contains(lines, " 20 " AT(2) " sum since " AT(1));
    assert_contains(lines, " 30 " AT(3) " sum since " AT(1));
    assert_contains(lines, " 9000 " AT(4) " sum since " AT(4));
}

TEST(each_host_is_one_resource_and_an_ended_series_sends_nothing)
{
    struct made_series made[3];
    const struct sample samples[] = {
        {made_series_init(&made[0], "\\\\b\\Queue\\Jobs", 0), .value = 1},
        {made_series_init(&made[1], "\\\\a\\Queue\\Jobs", 1), .value = 2},
        {made_series_init(&made[2], "\\\\b\\Queue\\Workers", 2), .value = 3},
    };
    const struct round rounds[] = {{SINK_RIG_TIME_NS, samples, 3, 1}, round_at(1, &samples[1])};

    for (size_t i = 0; i < COUNT_OF(made); i++)
        made[i].series.interval = 1;
    /* clang-format off */
    assert_string_equal(sink_rig_rounds(URL, rounds, COUNT_OF(rounds)),
                        RESOURCE("a") "tacho_queue_jobs 2 " AT(0) " gauge\n"
                        RESOURCE("b") "tacho_queue_jobs 1 " AT(0) " gauge\n"
                                      "tacho_queue_workers 3 " AT(0) " gauge\n"
                        RESOURCE("a") "tacho_queue_jobs 2 " AT(1) " gauge\n");
    /* clang-format on */
}

TEST(replies_mean_what_the_specification_says)
{
    const struct {
        unsigned status;
        enum verdict_kind kind;
        struct text body;
        uint64_t refused;
        const char *remark;
    } cases[] = {
        {200, VERDICT_DELIVERED, {0}, 0, ""},
        {200, VERDICT_DELIVERED, TEXT_OF("\x0A\x00"), 0, ""},
        {200, VERDICT_DELIVERED, TEXT_OF("\x0A\x07\x08\x03\x12\x03old"), 3, "old"},
        {200, VERDICT_DELIVERED, TEXT_OF("\x0A\x06\x12\x04slow"), 0, "slow"},
        {200, VERDICT_DELIVERED, TEXT_OF("\x0A\x0B\x08\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01"), 0,
         ""},
        {200, VERDICT_DELIVERED, TEXT_OF("\x0A\x07\x08\x03"), 0, ""},
        {202, VERDICT_DELIVERED, TEXT_OF("{}"), 0, ""},
        {400, VERDICT_REFUSED, TEXT_OF("\x08\x03\x12\x05wrong"), 0, "wrong"},
        {404, VERDICT_REFUSED, TEXT_OF("404 page not found"), 0, ""},
        {500, VERDICT_REFUSED, {0}, 0, ""},
        {429, VERDICT_RETRY, {0}, 0, ""},
        {502, VERDICT_RETRY, {0}, 0, ""},
        {503, VERDICT_RETRY, {0}, 0, ""},
        {504, VERDICT_RETRY, {0}, 0, ""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct http_reply reply = {cases[i].status, .body = {.limit = 100}};
        struct buffer remark = {.limit = 100};

        buffer_add(&reply.body, cases[i].body);

        struct verdict verdict =
            otlp_protocol.rules.judge(&(struct hearing){&reply, .remark = &remark});
        assert_int_equal(verdict.kind, cases[i].kind);
        assert_int_equal(verdict.values_refused, cases[i].refused);
        assert_text(buffer_text(&remark), cases[i].remark);
        buffer_release(&reply.body);
        buffer_release(&remark);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sum_starts_anew_after_a_reset_and_with_another_instance),
        cmocka_unit_test(each_host_is_one_resource_and_an_ended_series_sends_nothing),
        cmocka_unit_test(replies_mean_what_the_specification_says),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
