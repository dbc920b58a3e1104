#include "formats/capture.h"
#include "sources/logs/replay.h"
#include "support/block_rig.h"
#include "support/scratch.h"

#include <stdio.h>
#include <stdlib.h>

static const struct replay_options whole_file = {NULL, INT64_MIN, INT64_MAX};

#define VERSION_1 TESTS_FOLDER "/data/capture-v1.bin"

enum { LIMIT = 1 << 20, BARE_SIZE = 224 };

static char shown[8192];

/* A line a step: the moment's second, its frames' hosts, its values and its problems. */
static struct text replay_all(const char *file, const char *path)
{
    struct buffer out = {shown, 0, sizeof shown - 1, sizeof shown - 1};
    struct error err;
    struct replay *replay = replay_open(file, &whole_file, &err);

    if (!replay) {
        buffer_add_string(&out, err.message);
        return text_from(buffer_string(&out));
    }

    struct block_rig *rig = block_rig_new(path, "", (struct perf_labeller){0});
    for (enum replay_step step = REPLAY_MOMENT; step == REPLAY_MOMENT;) {
        const struct frame *frame;

        block_rig_begin(rig);
        step = replay_next(replay, rig->reading, &err);
        assert_int_not_equal(step, REPLAY_FAILED);
        block_rig_end(rig);
        if (step == REPLAY_MOMENT)
            buffer_add_format(&out, "%s ",
                              calendar_rfc3339(tracker_round(rig->tracker).time_ns).string + 11);
        for (size_t position = 0; (frame = reading_next_frame(rig->reading, &position));)
            buffer_add_format(&out, "%s ", frame->host);
        buffer_add(&out, block_rig_values(rig));
        buffer_add(&out, block_rig_problems(rig));
        buffer_add_string(&out, step == REPLAY_MOMENT ? "\n" : "");
    }
    block_rig_free(rig);
    replay_close(replay);
    return text_from(buffer_string(&out));
}

/* Releases the content. */
static struct text replay_content(struct buffer *content, const char *path)
{
    scratch_write("f", buffer_text(content));
    buffer_release(content);
    return replay_all("f", path);
}

/* A block with one counter, which gains `rate` a second. */
static void add_bare(struct buffer *out, unsigned second, const char *host, uint32_t object,
                     uint64_t rate)
{
    struct fake_block block =
        fake_block_at(second, FAKE_OBJECTS({object, FAKE_COUNTERS({2, COUNTER_RATE, 8}),
                                            FAKE_INSTANCES({"", {rate * second}}), -1}));

    block.host = host;
    block.is_big_endian = object == 20;
    fake_block_add(out, block);
}

static struct buffer three_bare(void)
{
    struct buffer content = {.limit = LIMIT};

    for (unsigned second = 0; second < 3; second++)
        add_bare(&content, second, "WEB01", 10, 5);
    assert_int_equal(content.size, 3 * BARE_SIZE);
    return content;
}

#define BARE_0 "10:00:00.000Z WEB01 \\10\\2=-;"
#define BARE_1 "10:00:01.000Z WEB01 \\10\\2=5;"
#define BARE_2 "10:00:02.000Z WEB01 \\10\\2=5;"

#define FAULTS "\\Memory\\Page Faults/sec"
#define ROUND_0 "10:00:00.000Z WEB01 " FAULTS "=-;"
#define ROUND_1 "10:00:01.000Z WEB01 " FAULTS "=50;"
#define ROUND_2 "10:00:02.000Z WEB01 " FAULTS "=50;"

TEST(a_version_1_capture_gives_its_names_and_true_times)
{
    assert_text(replay_all(VERSION_1, "\\Arbeitsspeicher\\Seitenfehler/s"),
                ROUND_0 "\n" ROUND_1 "\n" ROUND_2 "\n");
}

TEST(a_newer_capture_is_refused)
{
    struct buffer content = unit_read(VERSION_1);

    fake_poke(&content, 8, 2);
    assert_text(replay_content(&content, FAULTS),
                "cannot read f: it is a capture of format version 2, and this tacho reads only up "
                "to version 1: use a newer tacho");
}

static size_t end_of_round(struct bytes capture, size_t round)
{
    size_t at = CAPTURE_HEADER_SIZE;
    struct capture_record record;

    do {
        assert_true(capture_read_record(bytes_skip(capture, at), &record));
        at += CAPTURE_RECORD_HEADER_SIZE + (size_t)record.size;
    } while (record.kind != CAPTURE_ROUND || round-- > 0);
    return at;
}

TEST(a_capture_cut_anywhere_gives_its_whole_rounds_and_says_so)
{
    struct buffer content = unit_read(VERSION_1);

    for (size_t size = CAPTURE_HEADER_SIZE; size < content.size; size++) {
        size_t rounds = 0;

        while (rounds < 3 && end_of_round(fake_bytes(&content), rounds) <= size)
            rounds++;
        scratch_write("f", text_head(buffer_text(&content), size));

        struct text steps = replay_all("f", FAULTS);
        assert_int_equal(unit_count(steps.data, "\n"), rounds);
        assert_true(text_strip_suffix(&steps, ": the capture is cut short;"));
    }
    buffer_release(&content);
}

TEST(a_damaged_record_costs_only_its_round)
{
    struct buffer content = unit_read(VERSION_1);

    fake_poke(&content, end_of_round(fake_bytes(&content), 0) + 4, 100000);
    assert_text(replay_content(&content, FAULTS),
                ROUND_0 "\n" ROUND_2
                        "f: damaged at byte 1550: 724 bytes are skipped: expected a record;\n");
}

TEST(bare_blocks_of_one_time_are_one_moment_of_several_hosts)
{
    struct buffer content = {.limit = LIMIT};

    for (unsigned second = 0; second < 2; second++) {
        add_bare(&content, second, "\\\\A", 10, 1);
        add_bare(&content, second, "B\n", 10, 2);
        add_bare(&content, second, "", 20, 3);
    }
    assert_text(replay_content(&content, "\\*\\*"),
                "10:00:00.000Z A B? here \\10\\2=-;\\10\\2=-;\\20\\2=-;\n"
                "10:00:01.000Z A B? here \\10\\2=1;\\10\\2=2;\\20\\2=3;\n");
    assert_text(replay_all("f", "\\\\a\\*\\*"),
                "10:00:00.000Z A \\10\\2=-;\n10:00:01.000Z A \\10\\2=1;\n");
}

TEST(a_bare_block_that_claims_too_much_ends_at_the_next)
{
    struct buffer content = three_bare();

    fake_poke(&content, 20, UINT32_MAX);
    assert_text(replay_content(&content, "\\*\\*"), BARE_0 "\n" BARE_1 "\n" BARE_2 "\n");
}

TEST(what_is_no_block_is_skipped_and_reported)
{
    struct buffer content = three_bare();

    fake_poke(&content, BARE_SIZE, 0);
    for (size_t i = 0; i < 200000; i++)
        buffer_add_byte(&content, 'P');
    assert_text(replay_content(&content, "\\*\\*"), BARE_0
                "f: damaged at byte 224: 224 bytes are skipped: expected a block: it does "
                "not start with the signature PERF;\n" BARE_2
                "f: damaged at byte 672: 200000 bytes are skipped: expected a block: it does not "
                "start with the signature PERF;\n");
}

TEST(files_of_other_kinds_are_called_what_they_are)
{
    const struct {
        struct text content;
        const char *message;
    } cases[] = {
        {TEXT_OF(""), "cannot read f: it is empty, not a log of counters"},
        {TEXT_OF("Dear diary\n"), "it is text, not"},
        {TEXT_OF("This is BibTeX, Version 0.99d\n"), "a bibliography, written by BibTeX"},
        {TEXT_OF("\x1F\x8B\x08"), "it is a gzip archive, not"},
        {TEXT_OF("\1\2\3\4\5\6"), "it is binary data of an unknown kind, not"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_write("f", cases[i].content);
        assert_contains(replay_all("f", FAULTS).data, cases[i].message);
    }
    assert_text(replay_all("gone", FAULTS), "cannot open gone: no such file or directory");
    assert_text(replay_all(".", FAULTS), "cannot read .: it is a folder");
}

TEST(corrupted_files_end_and_lose_at_most_a_moment_for_each_fault)
{
    struct buffer files[] = {unit_read(VERSION_1), three_bare()};

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        /* Each of these seeds makes one fault, which spares what tells the file's kind. */
        for (uint64_t seed = 0; seed < 6000; seed += 4) {
            uint8_t *copy = block_rig_copy(fake_bytes(&files[i]));

            block_rig_corrupt(copy + 12, files[i].size - 12, seed);
            scratch_write("f", bytes_as_text((struct bytes){copy, files[i].size}));
            free(copy);
            assert_true(unit_count(replay_all("f", "\\*\\*").data, "\n") >= 2);
        }
        buffer_release(&files[i]);
    }
}

TEST(a_name_that_starts_like_a_block_does_not_end_its_own)
{
    static const char *const names[] = {"PERFORMANCE_TEST", "PERF-SQL-PROD01", "PERF", "PERFMON"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct buffer content = {.limit = LIMIT};
        struct fake_block block = fake_block_at(
            0, FAKE_OBJECTS({10, FAKE_COUNTERS({2, COUNTER_VALUE, 8}),
                             FAKE_INSTANCES({names[i], {1000}}, {"b", {2}}, {"c", {3}})}));
        char expected[128];

        block.host = names[i];
        fake_block_add(&content, block);
        snprintf(expected, sizeof expected, "10:00:00.000Z %s \\10(c)\\2=3;\n", names[i]);
        assert_text(replay_content(&content, "\\10(c)\\2"), expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(a_version_1_capture_gives_its_names_and_true_times),
        TEST_IN_FOLDER(a_newer_capture_is_refused),
        TEST_IN_FOLDER(a_capture_cut_anywhere_gives_its_whole_rounds_and_says_so),
        TEST_IN_FOLDER(a_damaged_record_costs_only_its_round),
        TEST_IN_FOLDER(bare_blocks_of_one_time_are_one_moment_of_several_hosts),
        TEST_IN_FOLDER(a_bare_block_that_claims_too_much_ends_at_the_next),
        TEST_IN_FOLDER(what_is_no_block_is_skipped_and_reported),
        TEST_IN_FOLDER(files_of_other_kinds_are_called_what_they_are),
        TEST_IN_FOLDER(corrupted_files_end_and_lose_at_most_a_moment_for_each_fault),
        TEST_IN_FOLDER(a_name_that_starts_like_a_block_does_not_end_its_own),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
