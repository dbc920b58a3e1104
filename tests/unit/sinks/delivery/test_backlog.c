#include "sinks/delivery/backlog.h"
#include "support/unit.h"

static struct text oldest(const struct backlog *backlog)
{
    return (struct text){backlog->oldest->data, backlog->oldest->size};
}

TEST(gives_batches_back_in_order)
{
    struct backlog backlog = {.limit = 4096};

    backlog_push(&backlog, TEXT_OF("one"), 1, 0);
    backlog_push(&backlog, TEXT_OF("two"), 2, 0);
    assert_int_equal(backlog.values, 3);
    assert_text(oldest(&backlog), "one");
    backlog_pop(&backlog);
    assert_text(oldest(&backlog), "two");
    backlog_pop(&backlog);
    assert_null(backlog.oldest);
    assert_int_equal(backlog.values + backlog.values_dropped, 0);
    backlog_release(&backlog);
}

TEST(drops_the_oldest_when_full_and_counts_their_values)
{
    struct backlog backlog = {.limit = 700}; /* two small batches */

    backlog_push(&backlog, TEXT_OF("one"), 5, 0);
    backlog_push(&backlog, TEXT_OF("two"), 1, 0);
    assert_false(backlog_has_room(&backlog, 5));
    backlog_push(&backlog, TEXT_OF("three"), 1, 0);
    assert_text(oldest(&backlog), "two");
    assert_int_equal(backlog.values_dropped, 5);
    backlog_release(&backlog);
    assert_int_equal(backlog.values_dropped, 7);
}

TEST(keeps_the_newest_even_if_it_alone_is_too_large)
{
    static const char large[2000];
    struct backlog backlog = {.limit = 700};

    backlog_push(&backlog, TEXT_OF("one"), 1, 0);
    backlog_push(&backlog, (struct text){large, sizeof large}, 1, 0);
    assert_int_equal(backlog.count, 1);
    assert_int_equal(backlog.oldest->size, sizeof large);
    backlog_release(&backlog);
}

TEST(expires_only_what_is_older_than_the_limit)
{
    struct backlog backlog = {.limit = 4096};

    backlog_push(&backlog, TEXT_OF("old"), 1, 99);
    backlog_push(&backlog, TEXT_OF("new"), 1, 100);
    backlog_expire(&backlog, 50, 150);
    assert_text(oldest(&backlog), "new");
    assert_int_equal(backlog.values_dropped, 1);
    backlog_release(&backlog);
}

TEST(uses_the_same_memory_again)
{
    struct backlog backlog = {.limit = 4096};

    backlog_push(&backlog, TEXT_OF("one"), 1, 0);
    const struct batch *first = backlog.oldest;
    backlog_pop(&backlog);
    backlog_push(&backlog, TEXT_OF("a longer one"), 1, 0);
    assert_ptr_equal(backlog.oldest, first);
    backlog_release(&backlog);
}

TEST(a_stock_serves_batches_of_any_size_up_to_its_own)
{
    static const char bytes[1000];
    struct backlog backlog = {.limit = 1 << 20};

    backlog_push(&backlog, TEXT_OF("small"), 1, 0);
    backlog_pop(&backlog);
    backlog_stock(&backlog, 3, sizeof bytes);
    for (size_t left = 3; left > 0; left--) {
        const struct batch *spare = backlog.spares;

        assert_ptr_equal(backlog_push(&backlog, (struct text){bytes, sizeof bytes / left}, 1, 0),
                         spare);
    }
    assert_null(backlog.spares);
    backlog_release(&backlog);
}

TEST(a_reserve_outlasts_its_batches_and_stays_within_the_limit)
{
    struct backlog backlog = {.limit = 100 * backlog_cost(3)};

    backlog_push(&backlog, TEXT_OF("one"), 1, 0);
    backlog_reserve(&backlog, 1000, 3);
    assert_int_equal(backlog.spare_count, 99);
    backlog_pop(&backlog);
    assert_int_equal(backlog.spare_count, 100);
    backlog_release(&backlog);
}

TEST(grouping_leaves_older_batches_alone)
{
    static const char *const given[] = {"aaa", "b", "cc", "d", "ee", "f"};
    static const char *const grouped[] = {"aaa", "b", "d", "f", "cc", "ee", "later"};
    struct backlog backlog = {.limit = 4096};

    backlog_group_newest(&backlog, 4);
    for (size_t i = 0; i < COUNT_OF(given); i++)
        backlog_push(&backlog, text_from(given[i]), 1, 0);
    backlog_group_newest(&backlog, 4);
    backlog_push(&backlog, TEXT_OF("later"), 1, 0);
    for (size_t i = 0; i < COUNT_OF(grouped); i++) {
        assert_text(oldest(&backlog), grouped[i]);
        backlog_pop(&backlog);
    }
    assert_null(backlog.oldest);
    backlog_release(&backlog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_batches_back_in_order),
        cmocka_unit_test(drops_the_oldest_when_full_and_counts_their_values),
        cmocka_unit_test(keeps_the_newest_even_if_it_alone_is_too_large),
        cmocka_unit_test(expires_only_what_is_older_than_the_limit),
        cmocka_unit_test(uses_the_same_memory_again),
        cmocka_unit_test(a_stock_serves_batches_of_any_size_up_to_its_own),
        cmocka_unit_test(a_reserve_outlasts_its_batches_and_stays_within_the_limit),
        cmocka_unit_test(grouping_leaves_older_batches_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
