#include "support/app_rig.h"
#include "support/scratch.h"

#include <stdio.h>
#include <string.h>

static const struct tacho_counter table[] = {{"Bytes", TACHO_TOTAL}, {"Queue", TACHO_LEVEL}};

static struct app_rig rig;

static struct tacho *open_with(const char *instance, const struct tacho_counter *counters,
                               size_t count, uint64_t amount)
{
    struct tacho *stats = tacho_open("Server", instance, counters, count);

    assert_non_null(stats);
    tacho_add(stats, 0, amount);
    return stats;
}

static uint64_t value_of(const char *instance, const char *counter)
{
    struct cell cell = app_rig_cell(&rig, instance, counter);

    assert_true(cell.is_present);
    return cell.value;
}

TEST(the_total_sums_the_live_and_its_rate_keeps_what_leavers_counted)
{
    app_rig_open(&rig);

    struct tacho *blue = open_with("blue", table, 2, 100);
    struct tacho *green = open_with("green", table, 2, 20);
    app_rig_read(&rig);
    assert_int_equal(value_of("_Total", "Bytes"), 120);

    tacho_close(blue);
    tacho_add(green, 0, 5);
    app_rig_read(&rig);
    assert_false(app_rig_cell(&rig, "blue", "Bytes").is_present);
    assert_int_equal(value_of("_Total", "Bytes"), 25);
    assert_int_equal(value_of("_Total", "Bytes/sec"), 125);
    assert_int_equal(app_rig_cell(&rig, "_Total", "Bytes").second, 125);

    blue = open_with("blue", table, 2, 3);
    app_rig_read(&rig);
    assert_int_equal(value_of("_Total", "Bytes/sec"), 128);

    tacho_close(blue);
    tacho_close(green);
    app_rig_read(&rig);
    assert_int_equal(rig.frame_count, 0);
    app_rig_close(&rig);
}

TEST(namesakes_are_numbered_by_age)
{
    struct tacho *all[5];

    app_rig_open(&rig);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        all[i] = open_with("worker", table, 2, i);
    app_rig_read(&rig);
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        assert_int_equal(frame_instance(rig.frames[0], i).number, i);
        assert_int_equal(frame_cells(rig.frames[0], i)[0].value, i);
        tacho_close(all[i]);
    }
    app_rig_close(&rig);
}

TEST(different_tables_make_one_object)
{
    static const struct tacho_counter later[] = {{"Errors", TACHO_RATE}, {"bytes", TACHO_TOTAL}};

    app_rig_open(&rig);

    struct tacho *old = open_with("old", table, 2, 100);
    app_rig_read(&rig);
    for (int restarts = 0; restarts < 3; restarts++) {
        struct tacho *new = open_with("new", later, 2, 7);

        tacho_add(new, 1, 11);
        app_rig_read(&rig);
        tacho_close(new);
        assert_int_equal(rig.frame_count, 1);
        assert_int_equal(value_of("_Total", "Bytes"), 111);
        assert_int_equal(value_of("new", "Errors/sec"), 7);
        assert_false(app_rig_cell(&rig, "old", "Errors/sec").is_present);
        assert_false(app_rig_cell(&rig, "new", "Queue").is_present);
    }
    assert_int_equal(rig.retired_count, 1);
    tacho_close(old);
    app_rig_close(&rig);
}

/* Prometheus takes a fall for a restart, and all that is left for news. */
TEST(an_upgrade_with_a_new_counter_does_not_set_the_total_back)
{
    static const struct tacho_counter later[] = {{"Errors", TACHO_RATE}, {"Bytes", TACHO_TOTAL}};

    app_rig_open(&rig);

    struct tacho *first = open_with("first", table, 2, 1000);
    struct tacho *second = open_with("second", table, 2, 200);
    struct tacho *third = open_with("third", table, 2, 30);
    app_rig_read(&rig);
    tacho_close(first);
    first = open_with("first", later, 2, 7);
    tacho_add(first, 1, 4);
    tacho_add(third, 0, 10);
    app_rig_read(&rig);
    assert_int_equal(value_of("_Total", "Bytes"), 244);
    assert_int_equal(value_of("_Total", "Bytes/sec"), 1244);
    assert_int_equal(value_of("_Total", "Errors/sec"), 7);
    tacho_close(first);
    tacho_close(second);
    tacho_close(third);
    app_rig_close(&rig);
}

TEST(a_counter_that_changes_its_type_is_not_mixed_with_its_former_self)
{
    app_rig_open(&rig);

    struct tacho *old = open_with("old", &(struct tacho_counter){"X", TACHO_GAUGE}, 1, 5);
    app_rig_read(&rig);
    struct tacho *new = open_with("new", &(struct tacho_counter){"X", TACHO_AVERAGE}, 1, 0);
    tacho_observe(new, 0, 30);
    app_rig_read(&rig);
    assert_int_equal(value_of("new", "X"), 30);
    assert_int_equal(value_of("_Total", "X"), 5);
    assert_false(frame_cells(rig.frames[0], 2)[1].is_present);

    tacho_close(old);
    app_rig_read(&rig);
    assert_int_equal(value_of("_Total", "X"), 30);
    tacho_close(new);
    app_rig_close(&rig);
}

TEST(tables_that_keep_changing_come_to_a_limit)
{
    char name[20];

    app_rig_open(&rig);
    for (int i = 0; i <= APP_MAX_SCHEMAS; i++) {
        snprintf(name, sizeof name, "C%d", i);

        struct tacho *stats = open_with("a", &(struct tacho_counter){name, TACHO_GAUGE}, 1, 1);
        app_rig_read(&rig);
        assert_int_equal(rig.frame_count, i < APP_MAX_SCHEMAS);
        tacho_close(stats);
    }
    assert_contains(buffer_string(&rig.problems), "limit of 256 tables");

    struct tacho *known = open_with("a", &(struct tacho_counter){"C0", TACHO_GAUGE}, 1, 9);
    app_rig_read(&rig);
    assert_int_equal(value_of("a", "C0"), 9);
    tacho_close(known);
    app_rig_close(&rig);
}

TEST(series_past_the_limit_wait_for_room)
{
    enum { FITTING = APP_MAX_SERIES / (3 * SEGMENT_MAX_COUNTERS) };
    struct tacho_counter wide[SEGMENT_MAX_COUNTERS];
    char names[SEGMENT_MAX_COUNTERS][20];
    struct tacho *all[FITTING];

    for (size_t i = 0; i < COUNT_OF(wide); i++) {
        snprintf(names[i], sizeof names[i], "C%zu", i);
        wide[i] = (struct tacho_counter){names[i], TACHO_LEVEL};
    }
    app_rig_open(&rig);
    for (size_t i = 0; i < FITTING; i++)
        all[i] = open_with("early", wide, COUNT_OF(wide), 1);
    app_rig_read(&rig);

    struct tacho *late = open_with("late", wide, COUNT_OF(wide), 1000);
    app_rig_read(&rig);
    app_rig_read(&rig);
    assert_contains(buffer_string(&rig.problems), "limit of 32768 series");
    assert_int_equal(value_of("_Total", "C0"), FITTING);

    for (size_t i = 0; i < FITTING; i++)
        tacho_close(all[i]);
    app_rig_read(&rig);
    app_rig_read(&rig);
    assert_int_equal(value_of("late", "C0"), 1000);
    /* What it counted while it waited is no news. */
    assert_int_equal(value_of("_Total", "C0 +/sec"), FITTING);
    tacho_close(late);
    app_rig_close(&rig);
}

/* --- Segments that libtacho did not write --------------------------------------------------- */

enum { SAMPLE_SIZE = 512 };

struct forgery {
    struct publication *publication;
    char *bytes;
};

static void load_sample(char bytes[SAMPLE_SIZE])
{
    struct buffer sample = unit_read(TESTS_FOLDER "/data/segment-v1.bin");

    assert_int_equal(sample.size, SAMPLE_SIZE);
    memcpy(bytes, sample.data, SAMPLE_SIZE);
    buffer_release(&sample);
}

/* A live copy of the sample. */
static struct forgery forge(void)
{
    struct segment_header header;
    struct reason reason;
    void *memory = NULL;
    struct publication *publication = tacho_publish(&header, SAMPLE_SIZE, &memory, &reason);

    assert_non_null(publication);
    load_sample(memory);
    ((struct segment_header *)memory)->id = header.id;
    return (struct forgery){publication, memory};
}

TEST(a_segment_of_version_1_is_read)
{
    app_rig_open(&rig);

    struct forgery sample = forge();
    app_rig_read(&rig);
    assert_string_equal(rig.frames[0]->schema->name, "Sample");
    assert_int_equal(value_of("one", "Bytes"), 5000000007);
    assert_int_equal(value_of("one", "Queue"), 3);
    assert_int_equal(value_of("one", "Queue -/sec"), 7);
    assert_int_equal(value_of("one", "Heat"), -40);
    assert_int_equal(value_of("one", "Wait"), 9000);
    assert_int_equal(app_rig_cell(&rig, "one", "Wait").second, 3);
    assert_int_equal(value_of("one", "Busy"), 2500);
    tacho_withdraw(sample.publication);
    app_rig_close(&rig);
}

#define AT(field) offsetof(struct segment_header, field)

TEST(a_bad_segment_is_named_and_hides_no_other)
{
    static const struct {
        size_t at;
        const char *bytes;
        const char *cause;
    } cases[] = {
        {AT(magic), "garbage", "not a segment"},
        {AT(version), "\2", "version 2"},
        {AT(id), "12345678", "another name"},
        {AT(counter_count), "\xFF\xFF\xFF\xFF", "4294967295 counters"},
        {AT(counter_count), "\6", "does not hold 6 counters"},
        {AT(table_size), "\xFF\xFF\xFF\x7F", "2147483647 bytes of table"},
        {AT(shard_count), "\xFF", "255 shards"},
        {AT(shard_count), "\4", "cut short"},
        {sizeof(struct segment_header), "Memory", "kept for the system"},
        {sizeof(struct segment_header), "\x1B[2J", "control character"},
        {sizeof(struct segment_header) + sizeof "Sample\0one", "\x63", "unknown kind 99"},
    };

    app_rig_open(&rig);

    struct tacho *good = open_with("good", table, 2, 42);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct forgery bad = forge();

        memcpy(bad.bytes + cases[i].at, cases[i].bytes, strlen(cases[i].bytes));
        for (int reads = 0; reads < 2; reads++) {
            app_rig_read(&rig);
            assert_contains(buffer_string(&rig.problems), cases[i].cause);
            assert_int_equal(rig.frame_count, 1);
            assert_int_equal(value_of("_Total", "Bytes"), 42);
        }
        tacho_withdraw(bad.publication);
    }
    tacho_close(good);
    app_rig_close(&rig);
}

TEST(no_byte_of_a_segment_can_do_harm)
{
    app_rig_open(&rig);

    struct tacho *good = open_with("good", table, 2, 42);
    app_rig_read(&rig);
    struct forgery bad = forge();
    for (size_t at = 0; at < SAMPLE_SIZE / 2; at++) {
        char former = bad.bytes[at];

        /* A new header has the table read again. */
        ((struct segment_header *)bad.bytes)->pid++;
        bad.bytes[at] = former ? '\0' : '\xFF';
        app_rig_read(&rig);
        assert_int_equal(value_of("_Total", "Bytes"), 42);
        bad.bytes[at] = former;
    }
    tacho_withdraw(bad.publication);
    tacho_close(good);
    app_rig_close(&rig);
}

TEST(one_account_cannot_keep_a_read_checking_tables)
{
    enum { FITTING = APP_MAX_CHECKED / SEGMENT_MAX_COUNTERS };
    struct forgery all[FITTING + 1];

    app_rig_open(&rig);
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        all[i] = forge();
        ((struct segment_header *)all[i].bytes)->counter_count = SEGMENT_MAX_COUNTERS;
    }
    for (size_t reads = 0; reads < 2; reads++) {
        app_rig_read(&rig);
        assert_int_equal(unit_count(buffer_string(&rig.problems), "cut short"), FITTING + reads);
    }
    for (size_t i = 0; i < COUNT_OF(all); i++)
        tacho_withdraw(all[i].publication);
    app_rig_close(&rig);
}

static void write_file(const char *name, size_t size)
{
    char bytes[SAMPLE_SIZE];

    load_sample(bytes);
    scratch_write(app_rig_path(&rig, name), (struct text){bytes, size});
}

TEST(only_leftovers_are_removed)
{
    static const char *const kept[] = {"notes.txt", "tacho-0123456789abcdeg.app",
                                       "tacho-0000000000000001.app"};

    app_rig_open(&rig);
    write_file("tacho-0123456789abcdef.app", SAMPLE_SIZE);
    write_file(kept[0], SAMPLE_SIZE);
    write_file(kept[1], SAMPLE_SIZE);
    write_file(kept[2], 0); /* its writer is about to lock it */
    app_rig_read(&rig);
    assert_int_equal(rig.frame_count, 0);
    assert_string_equal(buffer_string(&rig.problems), "");
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        assert_int_equal(remove(app_rig_path(&rig, kept[i])), 0);
    app_rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_total_sums_the_live_and_its_rate_keeps_what_leavers_counted),
        cmocka_unit_test(namesakes_are_numbered_by_age),
        cmocka_unit_test(different_tables_make_one_object),
        cmocka_unit_test(an_upgrade_with_a_new_counter_does_not_set_the_total_back),
        cmocka_unit_test(a_counter_that_changes_its_type_is_not_mixed_with_its_former_self),
        cmocka_unit_test(tables_that_keep_changing_come_to_a_limit),
        cmocka_unit_test(series_past_the_limit_wait_for_room),
        cmocka_unit_test(a_segment_of_version_1_is_read),
        cmocka_unit_test(a_bad_segment_is_named_and_hides_no_other),
        cmocka_unit_test(no_byte_of_a_segment_can_do_harm),
        cmocka_unit_test(one_account_cannot_keep_a_read_checking_tables),
        cmocka_unit_test(only_leftovers_are_removed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
