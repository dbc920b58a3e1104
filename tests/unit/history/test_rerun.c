#include "base/calendar.h"
#include "os/file.h"
#include "support/history_rig.h"

TEST(a_recording_gives_all_that_the_live_run_gave)
{
    struct history_rig rig;
    struct error err;

    history_rig_open(&rig);
    rig.random = unit_seed();
    history_rig_record(&rig, 700, 50);
    history_rig_check(HISTORY_RIG_FILE, buffer_text(&rig.transcript));
    assert_true(writer_finish(rig.writer, &err));
    history_rig_check(HISTORY_RIG_FILE, buffer_text(&rig.transcript));
    history_rig_close(&rig);
    assert_false(file_exists(HISTORY_RIG_FILE "-wal") || file_exists(HISTORY_RIG_FILE "-shm") ||
                 file_exists(HISTORY_RIG_FILE "-lock"));
}

TEST(a_writer_that_starts_in_the_middle_of_a_run_keeps_its_first_rates)
{
    struct history_rig rig;

    history_rig_open(&rig);
    for (int i = 0; i < 4; i++) {
        history_rig_record(&rig, 12, 1);
        history_rig_crash(&rig);
    }
    history_rig_check(HISTORY_RIG_FILE, buffer_text(&rig.transcript));
    history_rig_close(&rig);
}

TEST(a_clock_that_is_set_back_loses_nothing)
{
    struct history_rig rig;

    history_rig_open(&rig);
    writer_set_limits(rig.writer, (struct store_limits){.keep_ms = 600000});
    history_rig_record(&rig, 30, 10);
    rig.time_ns -= 20 * NS_PER_SECOND;
    history_rig_record(&rig, 30, 10);
    rig.time_ns -= 86400 * NS_PER_SECOND;
    history_rig_record(&rig, 30, 10);
    history_rig_check(HISTORY_RIG_FILE, buffer_text(&rig.transcript));
    history_rig_close(&rig);
}

TEST(a_reader_gets_each_round_once_though_chunks_are_joined_under_it)
{
    struct history_rig_reader reader;
    struct history_rig rig;

    history_rig_open(&rig);
    history_rig_record(&rig, 20, 4);

    size_t size_at_start = rig.transcript.size;
    history_rig_open_reader(&reader, HISTORY_RIG_FILE);
    assert_int_equal(history_rig_read(&reader, 6), 6);
    history_rig_record(&rig, 600, 200);
    assert_int_equal(history_rig_read(&reader, SIZE_MAX), 14);
    assert_true(text_equal(buffer_text(&reader.transcript),
                           text_head(buffer_text(&rig.transcript), size_at_start)));
    assert_int_equal(reader.damage_count, 0);
    history_rig_close(&rig);
    history_rig_close_reader(&reader);
}

static void alter(struct database *database, const char *table, int64_t id, struct buffer *row)
{
    char statement[80];
    struct error err;

    snprintf(statement, sizeof statement, "UPDATE %s SET bytes = ?5 WHERE id = ?1", table);
    assert_true(
        database_ask(database, statement, (struct parameters){{id}, buffer_text(row)}, NULL, &err));
}

static bool ignore_values(void *context, const struct series *series,
                          const struct history_values *values)
{
    (void)context, (void)series;
    for (size_t i = 0; i < values->count; i++)
        assert_true(isfinite(values->values[i]));
    return true;
}

/* Changes bytes of a row, one at a time, and mends its checksum. Returns how often it was noticed.
 */
static size_t mutate(struct database *database, const char *table, const char *query)
{
    enum { TRIES = 60 };
    struct buffer original = {.limit = 1 << 20};
    struct buffer content = {.limit = 1 << 20};
    struct sealer sealer = {0};
    struct answer found = {&original};
    size_t noticed = 0;
    struct error err;

    assert_true(database_ask(database, query, (struct parameters){0}, &found, &err));
    assert_true(sealer_open(&sealer, &err));
    for (size_t i = 0; i < TRIES; i++) {
        const struct history_scan scan = {INT64_MIN, INT64_MAX, .on_values = ignore_values};
        struct history_rig_reader reader;

        buffer_truncate(&sealer.row, 0);
        buffer_add(&sealer.row, buffer_text(&original));
        assert_true(sealer_unseal(&sealer, found.numbers[0], &content));
        content.data[i * content.size / TRIES] = (char)(i % 3 == 0 ? 0xFF : i);
        assert_true(sealer_seal(&sealer, found.numbers[0], buffer_text(&content), i % 2));
        alter(database, table, found.numbers[0], &sealer.row);
        history_rig_open_reader(&reader, HISTORY_RIG_FILE);
        assert_in_range(history_rig_read(&reader, SIZE_MAX), 0, FORMAT_MAX_ROUNDS);
        assert_true(history_scan(reader.history, &scan, &err));
        noticed += reader.damage_count > 0;
        history_rig_close_reader(&reader);
    }
    alter(database, table, found.numbers[0], &original);
    buffer_release(&original);
    buffer_release(&content);
    sealer_close(&sealer);
    return noticed;
}

TEST(wrong_bytes_under_a_right_checksum_do_no_harm)
{
    struct database database = {0};
    struct history_rig rig;
    struct error err;

    history_rig_open(&rig);
    history_rig_record(&rig, 7, 7);
    history_rig_close(&rig);
    assert_true(database_open(&database, HISTORY_RIG_FILE, DATABASE_WRITE, &err));
    assert_true(database_run(&database, "PRAGMA synchronous = OFF", &err));
    assert_true(mutate(&database, "parts", "SELECT * FROM parts WHERE id = 0") > 0);
    assert_true(mutate(&database, "parts", "SELECT * FROM parts WHERE id = 1") > 0);
    assert_true(mutate(&database, "parts", "SELECT * FROM parts WHERE id = 2") > 0);
    assert_true(mutate(&database, "objects", "SELECT id, bytes FROM objects") > 0);
    database_close(&database);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(a_recording_gives_all_that_the_live_run_gave),
        TEST_IN_FOLDER(a_writer_that_starts_in_the_middle_of_a_run_keeps_its_first_rates),
        TEST_IN_FOLDER(a_clock_that_is_set_back_loses_nothing),
        TEST_IN_FOLDER(a_reader_gets_each_round_once_though_chunks_are_joined_under_it),
        TEST_IN_FOLDER(wrong_bytes_under_a_right_checksum_do_no_harm),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
