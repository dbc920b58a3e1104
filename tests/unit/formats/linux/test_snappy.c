/* The code is portable. The judge is libsnappy, which only the Linux build has. */
#include "support/unit.h"

#include "formats/snappy.h"

#include <snappy-c.h>
#include <stdlib.h>

enum { MAX_SIZE = 1 << 20 };

static uint8_t plain[MAX_SIZE];

static void fill_with_noise(uint64_t seed)
{
    for (size_t i = 0; i < MAX_SIZE; i++)
        plain[i] = (uint8_t)unit_below(&seed, 256);
}

/* The parts must hold the first `size` bytes of plain. Releases them, and gives the block's size.
 */
static size_t check_parts(struct buffer *parts, size_t size)
{
    struct buffer block = {.limit = parts->size};
    char *back = malloc(size + 1);
    size_t back_size = size;

    assert_false(parts->failed);
    snappy_join(&block, bytes_from_text(buffer_text(parts)));
    assert_false(block.failed);
    assert_int_equal(snappy_uncompress(block.data, block.size, back, &back_size), SNAPPY_OK);
    assert_int_equal(back_size, size);
    assert_memory_equal(back, plain, size);

    size_t block_size = block.size;
    free(back);
    buffer_release(&block);
    buffer_release(parts);
    return block_size;
}

static size_t check(size_t size)
{
    struct buffer parts = {.limit = 32 + size + size / 6};

    snappy_add_part(&parts, (struct bytes){plain, size});
    return check_parts(&parts, size);
}

TEST(literals_of_every_form_read_back)
{
    static const size_t sizes[] = {0, 1, 3, 4, 60, 61, 256, 257, 65536, 65537, MAX_SIZE};

    fill_with_noise(1);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_in_range(check(sizes[i]), sizes[i], sizes[i] + 8);
}

TEST(copies_of_every_size_and_distance_read_back)
{
    static const size_t distances[] = {1, 2, 255, 256, 2047, 2048, 65535, 65536, 65537};

    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        for (size_t size = 1; size <= 140; size++) {
            uint64_t seed = size;

            /* Zeros in between, so that the search is not striding when the copy comes. */
            memset(plain, 0, distances[i]);
            for (size_t k = 0; k < size && k < distances[i]; k++)
                plain[k] = (uint8_t)unit_below(&seed, 256);
            for (size_t k = 0; k < size; k++)
                plain[distances[i] + k] = plain[k];
            check(distances[i] + size);
        }
    }
}

TEST(labels_shrink_as_much_as_with_libsnappy)
{
    struct buffer lines = {.limit = MAX_SIZE};
    uint64_t seed = 2;

    while (lines.size < 200000)
        buffer_add_format(&lines, "tacho_process_bytes{instance=web01,job=tacho,name=p%u} %u\n",
                          (unsigned)unit_below(&seed, 300), (unsigned)unit_below(&seed, INT32_MAX));
    memcpy(plain, lines.data, lines.size);

    size_t theirs = snappy_max_compressed_length(lines.size);
    char *packed = malloc(theirs);
    assert_int_equal(snappy_compress(lines.data, lines.size, packed, &theirs), SNAPPY_OK);
    assert_in_range(check(lines.size), 1, theirs + theirs / 20);
    free(packed);
    buffer_release(&lines);
}

TEST(parts_join_and_one_that_is_cut_short_is_left_out)
{
    struct buffer parts = {.limit = MAX_SIZE};
    uint64_t seed = 3;
    size_t size = 0;

    for (size_t i = 0; i < MAX_SIZE; i++)
        plain[i] = (uint8_t)unit_below(&seed, 3);
    for (size_t part_size = 0; part_size < 100000; part_size = part_size * 3 + 1) {
        snappy_add_part(&parts, (struct bytes){plain + size, part_size});
        size += part_size;
    }
    snappy_add_part(&parts, (struct bytes){plain + size, 100});
    buffer_truncate(&parts, parts.size - 1);
    check_parts(&parts, size);
}

TEST(random_mixes_of_noise_and_repeats_read_back)
{
    uint64_t seed = unit_seed();

    for (size_t trial = 0; trial < 200; trial++) {
        size_t size = 1 + unit_below(&seed, 20000);
        size_t distance = 0; /* none: noise */

        for (size_t i = 0; i < size; i++) {
            if (unit_below(&seed, 1 + trial) == 0)
                distance = unit_below(&seed, 2) ? unit_below(&seed, i + 1) : 0;
            plain[i] = distance ? plain[i - distance] : (uint8_t)unit_below(&seed, 256);
        }
        check(size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(literals_of_every_form_read_back),
        cmocka_unit_test(copies_of_every_size_and_distance_read_back),
        cmocka_unit_test(labels_shrink_as_much_as_with_libsnappy),
        cmocka_unit_test(parts_join_and_one_that_is_cut_short_is_left_out),
        cmocka_unit_test(random_mixes_of_noise_and_repeats_read_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
