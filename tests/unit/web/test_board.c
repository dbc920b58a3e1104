/* The board and its snapshots. */
#include "support/sink_rig.h"
#include "web/board.h"

#define COMMENTS "# HELP tacho_o_n O, N. \"C:\\\\\" a b\n# TYPE tacho_o_n gauge\n"

static void post(struct board *board, struct metric_table *table, const struct series *series,
                 double value)
{
    const struct sample sample = {series, .value = value};

    metric_table_update(table, &(struct round){1, &sample, series ? 1 : 0, UINT32_MAX});
    assert_true(board_post(board, table));
}

static void check(struct posting posting, enum exposition exposition, const char *expected)
{
    struct buffer text = {.limit = 1000};

    snapshot_write(posting.snapshot, exposition, &text, NULL, NULL);
    assert_text(buffer_text(&text), expected);
    buffer_release(&text);
}

TEST(what_is_taken_stays_as_it_is_while_rounds_go_on)
{
    struct metric_table *table =
        metric_table_new(&(struct metric_table_setup){.encode = snapshot_encode});
    struct board *board = board_new();
    struct made_series made;
    struct series *series = made_series_init(&made, "\\O(\"\\\n)\\N", 0);

    series->interval = 1;
    made.counter.help = "\"C:\\\" a\nb";
    post(board, table, series, 1);
    post(board, table, series, -0.5);

    struct posting first = board_take(board);
    post(board, table, series, 3);
    post(board, table, NULL, 0);
    check(first, EXPOSITION_TEXT, COMMENTS "tacho_o_n{name=\"\\\"\\\\\\n\"} -0.5\n");
    check(first, EXPOSITION_OPENMETRICS,
          "# HELP tacho_o_n O, N. \\\"C:\\\\\\\" a b\n# TYPE tacho_o_n gauge\n"
          "tacho_o_n{name=\"\\\"\\\\\\n\"} -0.5\n# EOF\n");
    board_put_back(board);

    struct posting second = board_take(board);
    assert_int_not_equal(second.number, first.number);
    check(second, EXPOSITION_TEXT, "");
    board_put_back(board);
    board_free(board);
    metric_table_free(table);
}

TEST(a_reader_gives_up_on_the_first_round)
{
    struct board *board = board_new();

    assert_null(board_take(board).snapshot);
    board_free(board);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_taken_stays_as_it_is_while_rounds_go_on),
        cmocka_unit_test(a_reader_gives_up_on_the_first_round),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
