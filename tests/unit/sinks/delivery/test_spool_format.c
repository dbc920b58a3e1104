#include "sinks/delivery/spool_format.h"
#include "support/unit.h"

#define SAMPLE TESTS_FOLDER "/data/spool-v1.bin"

/* What the sample holds. */
enum { FIRST = 100, DELIVERED = 102, END = 104 };
static const struct {
    uint64_t position;
    uint32_t values;
    const char *batch;
} records[] = {
    {100, 2, "a 1 1704067200\nb 2 1704067200\n"},
    {102, 1, "a 3 1704067201\n"},
    {103, 1, "a 4 1704067202\n"},
};

/* Fails on any that is not one of the sample's. */
static size_t count_records(struct text file)
{
    struct cursor cursor = {bytes_skip(bytes_from_text(file), SPOOL_HEADER_BYTES)};
    size_t count = 0, i = 0;

    for (struct spool_record record; spool_next_record(&cursor, FIRST, END, &record); count++) {
        while (i < COUNT_OF(records) - 1 && records[i].position != record.position)
            i++;
        assert_int_equal(record.position, records[i].position);
        assert_int_equal(record.values, records[i].values);
        assert_text(record.batch, records[i].batch);
    }
    return count;
}

TEST(reads_and_writes_version_1)
{
    struct buffer sample = unit_read(SAMPLE), made = {.limit = 4096};
    struct spool_header header = spool_parse_header(bytes_from_text(buffer_text(&sample)));

    assert_int_equal(header.version, 1);
    assert_int_equal(header.delivered, DELIVERED);
    assert_int_equal(count_records(buffer_text(&sample)), COUNT_OF(records));

    spool_add_header(&made, DELIVERED);
    for (size_t i = 0; i < COUNT_OF(records); i++)
        spool_add_record(&made, (struct spool_record){records[i].position, records[i].values,
                                                      text_from(records[i].batch)});
    assert_true(text_equal(buffer_text(&made), buffer_text(&sample)));
    buffer_release(&made);
    buffer_release(&sample);
}

TEST(any_flipped_bit_costs_only_the_part_that_has_it)
{
    struct buffer file = unit_read(SAMPLE);

    for (size_t bit = 0; bit < 8 * file.size; bit++) {
        uint8_t *byte = (uint8_t *)&file.data[bit / 8];

        *byte ^= (uint8_t)(1 << bit % 8);
        uint64_t delivered = spool_parse_header(bytes_from_text(buffer_text(&file))).delivered;
        assert_true(delivered == DELIVERED || delivered == 0);
        assert_int_equal(count_records(buffer_text(&file)),
                         COUNT_OF(records) - (bit / 8 >= SPOOL_HEADER_BYTES));
        *byte ^= (uint8_t)(1 << bit % 8);
    }
    buffer_release(&file);
}

TEST(a_file_cut_anywhere_gives_its_whole_records)
{
    struct buffer file = unit_read(SAMPLE);
    size_t size = 0, whole_size = SPOOL_HEADER_BYTES;

    for (size_t i = 0; i < COUNT_OF(records); i++) {
        whole_size += SPOOL_RECORD_OVERHEAD + strlen(records[i].batch);
        for (; size < whole_size; size++)
            assert_int_equal(count_records(text_head(buffer_text(&file), size)), i);
    }
    buffer_release(&file);
}

TEST(knows_only_its_own_names)
{
    static const char *const others[] = {
        "lock",
        "00000000000000AB-0000000000000010.spool",
        "00000000000000ab-0000000000000010.spoon",
        "00000000000000ab-ffffffffffffffff.spool",
    };
    uint64_t key, position;

    assert_true(spool_parse_name("00000000000000ab-0000000000000010.spool", &key, &position));
    assert_true(key == 0xAB && position == 16);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(spool_parse_name(others[i], &key, &position));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_and_writes_version_1),
        cmocka_unit_test(any_flipped_bit_costs_only_the_part_that_has_it),
        cmocka_unit_test(a_file_cut_anywhere_gives_its_whole_records),
        cmocka_unit_test(knows_only_its_own_names),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
