#include "base/calendar.h"
#include "os/file.h"
#include "support/history_rig.h"

static uint64_t size_of(const char *path)
{
    uv_fs_t request;
    uint64_t size = uv_fs_stat(NULL, &request, path, NULL) == 0 ? request.statbuf.st_size : 0;

    uv_fs_req_cleanup(&request);
    return size;
}

static struct history_extent extent_of_file(void)
{
    struct history_extent extent = {0};
    struct error err;
    struct history *history = history_open(HISTORY_RIG_FILE, &err);

    assert_true(history && history_extent(history, &extent, &err));
    history_close(history);
    return extent;
}

/* The file gives the last rounds that were recorded. */
static void check_end(struct history_rig *rig)
{
    char first[40];

    snprintf(first, sizeof first, "round %lld", (long long)extent_of_file().first_ns);
    history_rig_check(HISTORY_RIG_FILE, text_from(strstr(buffer_string(&rig->transcript), first)));
}

TEST(keep_drops_only_what_is_older)
{
    struct history_rig rig;

    history_rig_open(&rig);
    writer_set_limits(rig.writer, (struct store_limits){.keep_ms = 80000});
    history_rig_record(&rig, 250, 10);
    assert_in_range(extent_of_file().rounds, 80, 92);
    check_end(&rig);
    history_rig_close(&rig);
}

TEST(a_leap_of_the_clock_counts_as_age_only_once_it_has_lasted)
{
    const int64_t year_ns = NS_PER_SECOND * 3600 * 24 * 365;
    struct history_rig rig;

    history_rig_open(&rig);
    writer_set_limits(rig.writer, (struct store_limits){.keep_ms = 80000});
    history_rig_record(&rig, 30, 10);
    rig.time_ns += year_ns;
    history_rig_record(&rig, 30, 10);
    rig.time_ns -= year_ns;
    history_rig_record(&rig, 10, 10);
    history_rig_check(HISTORY_RIG_FILE, buffer_text(&rig.transcript));

    rig.time_ns += 2 * year_ns;
    history_rig_record(&rig, 85, 10);
    assert_true(extent_of_file().first_ns > HISTORY_RIG_START_NS + 2 * year_ns);
    history_rig_close(&rig);
}

TEST(the_file_and_its_log_stay_within_the_limit)
{
    enum { MAX_BYTES = 1 << 20, PER_COMMIT = 4 };
    struct history_rig rig;

    history_rig_open(&rig);
    rig.is_bulky = true;
    history_rig_record(&rig, 300, 300);
    history_rig_crash(&rig);
    history_rig_record(&rig, 300, 300);
    assert_true(size_of(HISTORY_RIG_FILE) > MAX_BYTES);
    writer_set_limits(rig.writer, (struct store_limits){.max_bytes = MAX_BYTES});
    history_rig_record(&rig, 50, PER_COMMIT);
    for (int i = 0; i < 60; i++) {
        history_rig_record(&rig, PER_COMMIT, PER_COMMIT);
        assert_in_range(size_of(HISTORY_RIG_FILE) + size_of(HISTORY_RIG_FILE "-wal") +
                            size_of(HISTORY_RIG_FILE "-shm"),
                        MAX_BYTES / 8, MAX_BYTES);
    }
    check_end(&rig);
    history_rig_close(&rig);
}

static void check_refused(struct store_options options, const char *message)
{
    struct writer *writer = writer_new(&options);
    bool is_refused;
    struct error err;

    assert_false(writer_open(writer, &is_refused, &err));
    assert_true(is_refused);
    assert_contains(err.message, message);
    writer_free(writer);
}

TEST(a_second_writer_is_refused)
{
    struct history_rig rig;

    history_rig_open(&rig);
    history_rig_record(&rig, 3, 3);
    check_refused((struct store_options){"./" HISTORY_RIG_FILE, true}, "another tacho");
    check_refused((struct store_options){HISTORY_RIG_FILE, false, true}, "another tacho");
    history_rig_record(&rig, 3, 3);
    history_rig_check(HISTORY_RIG_FILE, buffer_text(&rig.transcript));
    history_rig_close(&rig);
    check_refused((struct store_options){HISTORY_RIG_FILE}, "--force");
}

TEST(what_is_no_recording_is_not_overwritten_unasked)
{
    scratch_write("notes", TEXT_OF("mine"));
    scratch_write("x-new", TEXT_OF("mine"));
    scratch_write("folder/file", TEXT_OF("mine"));
    check_refused((struct store_options){"notes", true}, "not a tacho recording");
    check_refused((struct store_options){"notes"}, "--force");
    check_refused((struct store_options){"x", true}, "x-new: it is not a tacho recording");
    check_refused((struct store_options){"folder", true}, "not a plain file");
    assert_int_equal(size_of("notes") + size_of("x-new"), 8);
}

TEST(a_bulk_file_is_there_only_once_it_is_finished)
{
    static const char path[] = "b\xC3\xBCro 50%25#.tacho";
    struct error err;

    for (int finishes = 0; finishes <= 1; finishes++) {
        struct history_rig rig;

        history_rig_open(&rig);
        writer_free(rig.writer);
        rig.writer = writer_new(&(struct store_options){path, .is_bulk = true});
        history_rig_record(&rig, 20, 10);
        assert_false(file_exists(path));
        assert_true(!finishes || writer_finish(rig.writer, &err));
        history_rig_crash(&rig);
        assert_int_equal(file_exists(path), finishes);
        if (finishes)
            history_rig_check(path, buffer_text(&rig.transcript));
        history_rig_close(&rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(keep_drops_only_what_is_older),
        TEST_IN_FOLDER(a_leap_of_the_clock_counts_as_age_only_once_it_has_lasted),
        TEST_IN_FOLDER(the_file_and_its_log_stay_within_the_limit),
        TEST_IN_FOLDER(a_second_writer_is_refused),
        TEST_IN_FOLDER(what_is_no_recording_is_not_overwritten_unasked),
        TEST_IN_FOLDER(a_bulk_file_is_there_only_once_it_is_finished),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
