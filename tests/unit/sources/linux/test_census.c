#include "sources/linux/census.h"
#include "sources/linux/proc_file.h"
#include "sources/linux/rig.h"

#include <sys/wait.h>
#include <unistd.h>

enum { CHILDREN = 50, TRIES = 10000 };

static uint64_t take(struct census *census, const char *root, uint64_t now)
{
    struct error err;
    uint64_t count = 0;

    assert_true(census_take(census, root, now, &count, &err));
    return count;
}

/* The machine's other processes come and go, so any one try may differ. */
static bool agrees_with_a_listing(struct census *census, uint64_t now)
{
    for (int i = 0; i < TRIES; i++) {
        uint64_t count = take(census, "/proc", now);

        if (count == take(&(struct census){0}, "/proc", now))
            return true;
    }
    return false;
}

/* They end when the descriptor that is returned is closed. */
static int start_children(void)
{
    int ends[2];
    char byte;

    assert_int_equal(pipe(ends), 0);
    for (int i = 0; i < CHILDREN; i++) {
        if (fork() == 0)
            _exit(close(ends[1]) != 0 || read(ends[0], &byte, 1) != 0);
    }
    close(ends[0]);
    return ends[1];
}

TEST(links_count_what_a_listing_does)
{
    struct census census = {0};
    char storage[16];
    bool is_contained =
        !text_equal(proc_peek(storage, sizeof storage, "/proc", "2/comm"), text_from("kthreadd"));

    for (int i = 0; i < TRIES && !is_contained && census.valid_until == 0; i++)
        take(&census, "/proc", 0);
    assert_int_equal(census.valid_until == 0, is_contained);

    int keeper = start_children();
    assert_true(agrees_with_a_listing(&census, 0));
    close(keeper);
    for (int i = 0; i < CHILDREN; i++)
        assert_true(wait(NULL) > 0);
    assert_true(agrees_with_a_listing(&census, 0));

    census.other_links++;
    assert_true(agrees_with_a_listing(&census, census.valid_until));
}

TEST(a_recorded_tree_is_listed_every_time)
{
    struct rig *rig = rig_open(NULL, NULL);
    struct census census = {0};

    rig_write(rig, "proc/loadavg", "0.55 0.25 0.09 3/146 8829\n");
    rig_write(rig, "proc/2/stat", "2 (kthreadd) S 0\n");
    assert_int_equal(take(&census, rig_proc_root(rig), 0), 1);
    rig_write(rig, "proc/net/dev", "");
    assert_int_equal(take(&census, rig_proc_root(rig), 0), 1);
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_count_what_a_listing_does),
        cmocka_unit_test(a_recorded_tree_is_listed_every_time),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
