#include "formats/perf_namer.h"
#include "support/block_rig.h"

#define COUNTERS FAKE_COUNTERS({2, COUNTER_VALUE, 8})

static void check_names(struct fake_block block, const char *expected)
{
    struct block_rig *rig = block_rig_new("\\*\\*", "", (struct perf_labeller){0});

    block_rig_feed(rig, block);
    assert_text(block_rig_instances(rig), expected);
    block_rig_free(rig);
}

TEST(utf16_names_are_read_in_either_byte_order)
{
    struct fake_block block = fake_block_at(
        0, FAKE_OBJECTS({10, COUNTERS, FAKE_INSTANCES({"plain"}, {"Grüße 𝄞"}, {"日本"}, {""})}));

    check_names(block, "plain;Grüße 𝄞;日本;;");
    block.is_big_endian = true;
    check_names(block, "plain;Grüße 𝄞;日本;;");
}

TEST(other_names_are_in_the_code_page_of_their_object)
{
    static const struct {
        uint32_t code_page;
        const char *bytes, *expected;
    } cases[] = {
        {1252, "caf\xE9 \x80", "café €;"},
        {1251, "\xC4\xE8\xF1\xEA", "Диск;"},
        {932, "\x93\xFA\x96\x7B", "日本;"},
        {437, "\x81", "ü;"},
        {1255, "\xF9\xEC", "של;"},
        {28592, "\xB3", "ł;"},
        {65001, "\xC3\xA9\xFF", "é\uFFFD;"},
        {1251, "ascii", "ascii;"},
        {123456, "\xE9", "é;"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_names(fake_block_at(0, FAKE_OBJECTS({10, COUNTERS, FAKE_INSTANCES({cases[i].bytes}),
                                                   .code_page = cases[i].code_page})),
                    cases[i].expected);
}

TEST(a_parent_is_found_by_position_wherever_its_object_lies)
{
    const struct fake_instance *children =
        FAKE_INSTANCES({"0", {0}, 230, 1}, {"0", {0}, 230, 2}, {"1", {0}, 230, 0},
                       {"past the end", {0}, 230, 3}, {"orphan", {0}, 999, 0});
    const struct fake_instance *parents = FAKE_INSTANCES({"\xC4"}, {"svc"}, {"svc"});

    check_names(fake_block_at(0, FAKE_OBJECTS({232, COUNTERS, children},
                                              {230, COUNTERS, parents, .code_page = 1251})),
                "svc/0;svc/0#1;Д/1;past the end;orphan;Д;svc;svc#1;");
}

TEST(a_string_needs_no_terminator_and_ends_at_the_first)
{
    struct buffer out = {.limit = 64};

    perf_string_add(&out, (struct perf_string){bytes_from_text(TEXT_OF("a\0\xE9\0b"))});
    perf_string_add(&out, (struct perf_string){bytes_from_text(TEXT_OF("c\0\0\0d\0"))});
    perf_string_add(&out, (struct perf_string){bytes_from_text(TEXT_OF("e\0f")), 1252});
    assert_text(buffer_text(&out), "aéce");
    buffer_release(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(utf16_names_are_read_in_either_byte_order),
        cmocka_unit_test(other_names_are_in_the_code_page_of_their_object),
        cmocka_unit_test(a_parent_is_found_by_position_wherever_its_object_lies),
        cmocka_unit_test(a_string_needs_no_terminator_and_ends_at_the_first),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
