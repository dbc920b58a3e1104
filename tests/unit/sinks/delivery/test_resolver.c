/* Only `localhost` is looked up, so that no query leaves the machine. */
#include "sinks/delivery/resolver.h"
#include "support/sink_rig.h"

struct answers {
    int count;
    struct addresses last;
};

static void keep_answer(void *context, const struct addresses *found, const struct error *err)
{
    struct answers *answers = context;

    if (!found)
        fail_msg("%s", err->message);
    else
        answers->last = *found;
    answers->count++;
}

TEST(an_address_needs_no_lookup)
{
    struct addresses v4;
    struct addresses v6;

    assert_false(addresses_parse(&v4, "localhost", 1));
    assert_true(addresses_parse(&v4, "127.0.0.1", 8125));
    assert_true(addresses_parse(&v6, "::1", 2003));
    assert_int_equal(ntohs(v4.items[0].v4.sin_port), 8125);
    assert_int_equal(ntohs(v6.items[0].v6.sin6_port), 2003);
    assert_int_equal(addresses_find(&v6, &v6.items[0]), 0);
    assert_int_equal(addresses_find(&v6, &v4.items[0]), v6.count);
}

TEST(answers_once_for_each_lookup_with_ipv4_first)
{
    struct sink_rig rig;
    struct answers answers = {0};
    struct addresses loopback;

    sink_rig_open(&rig);
    struct resolver *resolver =
        resolver_new(rig.context.workers, "localhost", 8125, keep_answer, &answers);
    for (int lookups = 1; lookups <= 2; lookups++) {
        resolver_ask(resolver);
        resolver_ask(resolver);
        RUN_UNTIL(&rig, answers.count == lookups);
    }
    addresses_parse(&loopback, "127.0.0.1", 8125);
    assert_int_equal(addresses_find(&answers.last, &loopback.items[0]), 0);
    assert_int_equal(ntohs(answers.last.items[0].v4.sin_port), 8125);
    sink_rig_close(&rig);
    assert_int_equal(answers.count, 2);
    resolver_free(resolver);
}

TEST(gives_no_answer_once_it_is_freed)
{
    struct sink_rig rig;
    struct answers answers = {0};

    sink_rig_open(&rig);
    struct resolver *resolver =
        resolver_new(rig.context.workers, "localhost", 8125, keep_answer, &answers);
    resolver_ask(resolver);
    resolver_free(resolver);
    sink_rig_close(&rig);
    assert_int_equal(answers.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_needs_no_lookup),
        cmocka_unit_test(answers_once_for_each_lookup_with_ipv4_first),
        cmocka_unit_test(gives_no_answer_once_it_is_freed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
