#include "sinks/delivery/recent.h"
#include "support/unit.h"

#include <string.h>

enum { RING_BYTES = 4096, MAX_SIZE = 300 };

TEST(keeps_an_unbroken_run_of_the_newest_that_fills_most_of_the_ring)
{
    struct backlog source = {.limit = RING_BYTES};
    struct recent recent;
    char bytes[MAX_SIZE];

    assert_true(recent_init(&recent, RING_BYTES));
    for (uint32_t number = 1; number < 1000; number++) {
        memset(bytes, (int)(number % 100), sizeof bytes);
        recent_add(&recent, backlog_push(&source, (struct text){bytes, 1 + number * 37 % MAX_SIZE},
                                         number, 0));

        uint32_t next = recent.oldest->values;
        size_t used = 0;
        for (const struct batch *batch = recent.oldest; batch; batch = batch->next, next++) {
            assert_int_equal(batch->values, next);
            assert_int_equal(batch->data[batch->size - 1], next % 100);
            used += sizeof *batch + batch->size;
        }
        assert_int_equal(next, number + 1);
        assert_true(recent.oldest->values == 1 || used > RING_BYTES * 3 / 4);
    }

    uint64_t waiting = source.values;
    recent_rewind(&recent, &source, 0);
    assert_null(recent.oldest);
    assert_true(source.oldest->was_sent);
    assert_int_equal(source.values, waiting);
    backlog_release(&source);
    recent_release(&recent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_an_unbroken_run_of_the_newest_that_fills_most_of_the_ring),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
