#include "sources/apps/copy.h"
#include "support/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ID = 7, LARGE_COUNT = 200 /* pages end within its shards */ };

static size_t write_table(char *table, uint32_t counter_count)
{
    static const char names[] = "object\0instance";
    size_t size = sizeof names;

    memcpy(table, names, size);
    for (uint32_t i = 0; i < counter_count; i++)
        size += (size_t)snprintf(table + size, 16, "%cc%u%c", TACHO_TOTAL, i, '\0') + 1;
    return size;
}

static void compare_with_plain(uint32_t counter_count)
{
    static const size_t shards[] = {0, 1, 2, 70, 35, 71, SEGMENT_MAX_SHARDS - 1, 100};
    char table[16 * LARGE_COUNT];
    struct segment_header header = {.version = SEGMENT_VERSION,
                                    .id = ID,
                                    .counter_count = counter_count,
                                    .table_size = (uint32_t)write_table(table, counter_count),
                                    .shard_count = SEGMENT_MAX_SHARDS};
    size_t size = segment_shard_at(&header, header.shard_count);
    int descriptor = memfd_create("segment", 0);
    const struct app_file plain_file = {"", ID, 0, size, descriptor};
    const struct app_file file = {"", ID, 0, size, descriptor, .shows_holes = true};
    struct shards scratch = {0};
    struct error err;

    assert_int_equal(posix_fallocate(descriptor, 0, (off_t)size), 0);
    char *segment = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    assert_ptr_not_equal(segment, MAP_FAILED);
    memcpy(header.magic, SEGMENT_MAGIC, sizeof header.magic);
    memcpy(segment + sizeof header, table, header.table_size);

    struct copy *plain = copy_new(&plain_file, &header, &err);
    struct copy *copy = copy_new(&file, &header, &err);
    size_t word_count = (size_t)counter_count * SEGMENT_WORDS;
    assert_non_null(plain);
    assert_non_null(copy);
    for (size_t i = 0; i < COUNT_OF(shards); i++) {
        uint64_t *shard = (void *)(segment + segment_shard_at(&header, shards[i]));

        shard[i % 2 ? word_count - 1 : 0] = UINT64_C(1) << i;
        assert_true(copy_refresh(copy, &file, &scratch, &err));
        assert_true(copy_refresh(plain, &plain_file, &scratch, &err));
        assert_memory_equal(copy->words, plain->words, word_count * sizeof *copy->words);
        assert_int_equal(copy->words[0] + copy->words[word_count - 1], (UINT64_C(2) << i) - 1);
        if (i == 0 && counter_count == LARGE_COUNT)
            assert_true(copy->written_end < size / 2);
    }
    copy_free(copy);
    copy_free(plain);
    free(scratch.words);
    munmap(segment, size);
    close(descriptor);
}

TEST(leaving_out_unwritten_shards_gives_the_sums_of_all)
{
    compare_with_plain(1);
    compare_with_plain(LARGE_COUNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(leaving_out_unwritten_shards_gives_the_sums_of_all),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
