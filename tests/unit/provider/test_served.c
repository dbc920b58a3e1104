#include "provider/served.h"
#include "setup/registration.h"
#include "support/scratch.h"

#include <stdlib.h>
#include <uv.h>

/* Declared, and shown. */
enum { BYTES, QUEUE };
enum { SHOWN_BYTES, SHOWN_RATE, SHOWN_QUEUE, SHOWN_COUNT };

static const struct tacho_counter registered[] = {{"Bytes", TACHO_TOTAL}, {"Queue", TACHO_GAUGE}};

static struct served *serve(void)
{
    const struct declaration declaration = {"App", "any", registered, COUNT_OF(registered)};
    struct page table = {0};

    uv_os_setenv("TACHO_APP_DIR", "apps"); /* whoever publishes first makes it */
    tacho_registration_add_table(&table, &declaration);

    struct served *served = served_new((struct text){table.data, table.size}, NULL);
    assert_non_null(served);
    assert_true(served_has_table(served, (struct text){table.data, table.size}));
    assert_false(served_has_table(served, (struct text){table.data, table.size - 1}));
    free(table.data);
    return served;
}

static void finish(struct served *served)
{
    assert_int_equal(served_read(served)->row_count, 0);
    served_free(served);
}

static struct tacho *publish(const char *object, const char *instance, uint64_t bytes)
{
    struct tacho *stats = tacho_open(object, instance, registered, COUNT_OF(registered));

    assert_non_null(stats);
    tacho_add(stats, BYTES, bytes);
    return stats;
}

static uint64_t read_total(struct served *served, size_t counter)
{
    const struct frame *frame = served_read(served);

    assert_text(frame_instance(frame, frame->row_count - 1).name, "_Total");
    return frame_cells(frame, frame->row_count - 1)[counter].value;
}

TEST(a_damaged_table_gives_nothing)
{
    assert_null(served_new(TEXT_OF("\1App"), NULL));
    assert_null(served_new((struct text){0}, NULL));
}

TEST(only_the_registered_object_is_served_with_its_namesakes_apart)
{
    struct served *served = serve();
    struct tacho *all[] = {publish("App", "a", 1), publish("APP", "a", 2),
                           publish("Other", "b", 4)};
    const struct frame *frame = served_read(served);

    assert_int_equal(frame->row_count, 3);
    assert_text(frame_instance(frame, 1).name, "a#1");
    assert_int_equal(read_total(served, SHOWN_BYTES), 3);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        tacho_close(all[i]);
    finish(served);
}

TEST(another_table_is_held_to_the_registered_one)
{
    static const struct tacho_counter newer[] = {
        {"Extra", TACHO_LEVEL}, {"Queue", TACHO_AVERAGE}, {"bytes", TACHO_TOTAL}};
    struct served *served = serve();
    struct tacho *stats = tacho_open("App", "newer", newer, COUNT_OF(newer));

    tacho_add(stats, 0, 1);
    tacho_observe(stats, 1, 2);
    tacho_add(stats, 2, 3);

    const struct frame *frame = served_read(served);
    assert_int_equal(frame->schema->counter_count, SHOWN_COUNT);
    assert_int_equal(frame_cells(frame, 0)[SHOWN_BYTES].value, 3);
    assert_false(frame_cells(frame, 0)[SHOWN_QUEUE].is_present);

    struct tacho *proper = publish("App", "proper", 0);
    tacho_add(proper, QUEUE, 9);
    assert_int_equal(read_total(served, SHOWN_QUEUE), 9);
    tacho_close(proper);
    tacho_close(stats);
    finish(served);
}

TEST(the_totals_rate_neither_dips_nor_spikes_as_instances_and_tables_come_and_go)
{
    static const struct tacho_counter strange[] = {{"Strange", TACHO_VALUE}};
    struct served *served = serve();
    struct tacho *stays = publish("App", "stays", 10);
    struct tacho *leaves = publish("App", "leaves", 1000);

    assert_int_equal(read_total(served, SHOWN_RATE), 1010);
    tacho_close(leaves);
    tacho_add(stays, BYTES, 5);
    assert_int_equal(read_total(served, SHOWN_RATE), 1015);
    assert_int_equal(read_total(served, SHOWN_BYTES), 15);

    struct tacho *stranger = tacho_open("App", "stranger", strange, COUNT_OF(strange));
    struct tacho *joins = publish("App", "joins", 7000);
    tacho_add(stays, BYTES, 5);
    assert_int_equal(read_total(served, SHOWN_RATE), 1020);
    tacho_add(joins, BYTES, 1);
    assert_int_equal(read_total(served, SHOWN_RATE), 1021);
    tacho_close(joins);
    tacho_close(stranger);
    tacho_close(stays);
    finish(served);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(a_damaged_table_gives_nothing),
        TEST_IN_FOLDER(only_the_registered_object_is_served_with_its_namesakes_apart),
        TEST_IN_FOLDER(another_table_is_held_to_the_registered_one),
        TEST_IN_FOLDER(the_totals_rate_neither_dips_nor_spikes_as_instances_and_tables_come_and_go),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
