#include "sinks/screen/picture.h"

#include "base/utf8.h"
#include "support/sink_rig.h"

static void assert_fits(const struct picture *picture)
{
    struct buffer out = {.limit = 1 << 20};
    struct text line;
    size_t lines = 0;

    picture_add(&out, picture);
    assert_true(utf8_is_valid(buffer_text(&out)));
    for (struct text rest = buffer_text(&out); text_next_part(&rest, '\n', &line); lines++)
        assert_in_range(utf8_width(line), 0, picture->size.columns);
    assert_in_range(lines, 1, picture->size.lines);
    buffer_release(&out);
}

TEST(it_fits_a_window_of_any_size)
{
    static const char *const paths[] = {
        "\\\\web01\\Network Interface(注文注文x注文注文注文注文注文注文)\\Bytes Total/sec",
        "\\\\web02\\Cafe\xCC\x81(\x1B[2J)\\x", "\\\\web02\\A\\b"};
    static const char *const notes[] = {"warning: 注文 matches nothing", "info: all is well"};
    static const double values[] = {-1e300, 0.5, NAN};
    struct made_series made[COUNT_OF(paths)];
    struct sample samples[COUNT_OF(paths)];
    struct chronicle chronicle = {0};
    struct picture picture = {&chronicle, .line_end = "\n", .notes = notes, .note_count = 2};
    struct error err;

    for (uint32_t i = 0; i < COUNT_OF(paths); i++)
        samples[i] = (struct sample){made_series_init(&made[i], paths[i], i), .value = values[i]};
    assert_true(
        chronicle_add_round(&chronicle, &(struct round){0, samples, COUNT_OF(paths), 1}, &err));
    for (size_t columns = 1; columns < 200; columns++) {
        for (size_t lines = 1; lines < 10; lines++) {
            picture.size = (struct terminal_size){columns, lines};
            picture.traits = (struct terminal_traits){lines % 3 > 0, lines % 3 > 1};
            assert_fits(&picture);
        }
    }
    chronicle_release(&chronicle);
}

TEST(a_percentage_is_drawn_against_a_hundred_and_the_rest_against_itself)
{
    static const double values[] = {0, 4, 50, NAN, 50};
    struct made_series made[2];
    struct chronicle chronicle = {0};
    struct buffer out = {.limit = 1 << 20};
    struct error err;

    made_series_init(&made[0], "\\\\h\\A\\share", 0);
    made_series_init(&made[1], "\\\\h\\A\\count", 1);
    made[0].counter.unit = UNIT_PERCENT;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        const struct sample samples[] = {{&made[0].series, .value = values[i]},
                                         {&made[1].series, .value = values[i] + 1000}};

        assert_true(chronicle_add_round(&chronicle, &(struct round){0, samples, 2, 1}, &err));
    }
    picture_add(&out, &(struct picture){&chronicle, .size = {56, 9}, .line_end = "\n"});
    assert_text(buffer_text(&out), "1970-01-01T00:00:00Z  h\n"
                                   "Counter      Trend       Last  Average      Min      Max\n"
                                   "\\A\\share     _.= =        50%      26%       0%      50%\n"
                                   "\\A\\count     _.# #       1050     1026     1000     1050\n");
    buffer_release(&out);
    chronicle_release(&chronicle);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_fits_a_window_of_any_size),
        cmocka_unit_test(a_percentage_is_drawn_against_a_hundred_and_the_rest_against_itself),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
