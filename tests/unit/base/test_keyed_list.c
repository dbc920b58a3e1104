#include "base/keyed_list.h"
#include "support/unit.h"

enum { COUNT = 100 };

static struct keyed_list numbers(void)
{
    struct keyed_list list = {0};

    for (int i = 0; i < COUNT; i++) {
        int *item = keyed_list_add(&list, (uint64_t)i, sizeof *item);

        assert_int_equal(*item, 0);
        *item = i;
    }
    return list;
}

static bool is_multiple(void *divisor, void *item)
{
    return *(int *)item % *(int *)divisor == 0;
}

TEST(a_sweep_keeps_the_order_the_keys_and_the_addresses)
{
    struct keyed_list list = numbers();
    const int *last = keyed_list_find(&list, COUNT - 1);

    keyed_list_sweep(&list, is_multiple, &(int){3});
    assert_int_equal(list.count, 34);
    for (size_t i = 0; i < list.count; i++) {
        assert_int_equal(*(int *)keyed_list_at(&list, i), 3 * i);
        assert_ptr_equal(keyed_list_find(&list, 3 * i), keyed_list_at(&list, i));
        assert_null(keyed_list_find(&list, 3 * i + 1));
    }
    assert_ptr_equal(keyed_list_find(&list, COUNT - 1), last);
    keyed_list_release(&list);
}

TEST(a_key_that_comes_back_is_the_newest)
{
    struct keyed_list list = numbers();

    keyed_list_sweep(&list, is_multiple, &(int){2});

    const int *again = keyed_list_add(&list, 1, sizeof *again);
    assert_ptr_equal(keyed_list_at(&list, list.count - 1), again);
    keyed_list_release(&list);
    assert_int_equal(list.count, 0);
    assert_null(keyed_list_find(&list, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sweep_keeps_the_order_the_keys_and_the_addresses),
        cmocka_unit_test(a_key_that_comes_back_is_the_newest),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
