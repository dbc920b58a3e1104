/* A prober that is stopped by a signal stands in for one whose mount does not answer. */
#include "sources/linux/mount_survey.h"
#include "support/unit.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t first_prober(const struct mount_survey *survey)
{
    assert_true(survey->count > 0);
    return survey->errands[0].prober.pid;
}

static void run_until_answered(struct mount_survey *survey, struct mount_query *const *queries,
                               size_t count)
{
    struct mount_query *last = queries[count - 1];

    last->space = (struct mount_space){0};
    WHILE (last->space.size_bytes == 0 && last->space.error == 0)
        mount_survey_run(survey, queries, count);
}

static void freeze(pid_t pid)
{
    assert_int_equal(kill(pid, SIGSTOP), 0);
    assert_int_equal(waitpid(pid, NULL, WUNTRACED), pid);
}

TEST(a_prober_holds_no_descriptor_of_ours_and_is_reaped)
{
    struct mount_survey survey = {0};
    struct mount_query missing = {1, "/no/such/folder", true};
    int ends[2];

    assert_int_equal(pipe(ends), 0);
    run_until_answered(&survey, (struct mount_query *[]){&missing}, 1);
    assert_int_equal(missing.space.error, ENOENT);
    close(ends[1]);
    assert_int_equal(poll(&(struct pollfd){ends[0], POLLIN}, 1, 0), 1);
    close(ends[0]);

    pid_t pid = first_prober(&survey);
    mount_survey_release(&survey);
    WHILE (kill(pid, 0) == 0)
        continue;
}

TEST(a_silent_mount_holds_one_prober_and_recovers)
{
    struct mount_survey survey = {0};
    struct mount_query dead = {1, "/", true};
    struct mount_query live = {2, "/", true};
    struct mount_query *const queries[] = {&dead, &live};
    struct error err;

    run_until_answered(&survey, queries, 1);
    WHILE (dead.is_asked) {
        dead.is_wanted = false;
        mount_survey_run(&survey, queries, 1);
    }
    dead.is_wanted = true;
    freeze(first_prober(&survey));
    WHILE (mount_survey_check(&survey, &dead, &err))
        run_until_answered(&survey, queries, 2);
    assert_contains(err.message, "has not answered for 2 s");
    assert_true(mount_survey_check(&survey, &live, &err));
    assert_int_equal(survey.count, 2);

    kill(first_prober(&survey), SIGCONT);
    WHILE (!mount_survey_check(&survey, &dead, &err))
        mount_survey_run(&survey, queries, 2);
    mount_survey_release(&survey);
}

TEST(a_prober_that_is_killed_is_replaced)
{
    struct mount_survey survey = {0};
    struct mount_query query = {1, "/", true};
    struct mount_query *const queries[] = {&query};

    run_until_answered(&survey, queries, 1);
    pid_t pid = first_prober(&survey);
    kill(pid, SIGKILL);
    WHILE (kill(pid, 0) == 0)
        mount_survey_run(&survey, queries, 1);
    run_until_answered(&survey, queries, 1);
    assert_int_equal(query.space.size_bytes, mount_space_of("/").size_bytes);
    assert_int_equal(survey.count, 1);
    mount_survey_release(&survey);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prober_holds_no_descriptor_of_ours_and_is_reaped),
        cmocka_unit_test(a_silent_mount_holds_one_prober_and_recovers),
        cmocka_unit_test(a_prober_that_is_killed_is_replaced),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
