#include "base/number.h"
#include "formats/sheet.h"
#include "support/unit.h"

#include <math.h>

enum { CELLS = 8 };

static void add_cell(struct buffer *row, double value, char mark, bool is_quoted)
{
    size_t start = row->size;

    buffer_add_string(row, is_quoted ? "\"" : "");
    number_add_in_full(row, value);
    buffer_add_string(row, is_quoted ? "\"" : "");
    for (size_t i = start; i < row->size; i++) {
        if (row->data[i] == '.')
            row->data[i] = mark;
    }
}

TEST(a_row_of_numbers_reads_back_exactly_in_every_dialect_and_by_both_ways)
{
    struct buffer text = {.limit = 1 << 16};
    uint64_t seed = unit_seed();
    size_t quick_count = 0;

    for (size_t trial = 0; trial < 6000; trial++) {
        char separator = ",;\t"[trial % 3];
        enum decimal_mark mark = trial % 2 ? DECIMAL_POINT : DECIMAL_COMMA;
        double values[CELLS], value;
        struct sheet_cell cell;

        buffer_truncate(&text, 0);
        for (size_t i = 0; i < CELLS; i++) {
            double digits = (double)unit_below(&seed, UINT64_C(1) << (6 * i + 11)) - 1000;

            values[i] = digits / pow(10, (double)unit_below(&seed, 30) - 10);
            if (i > 0)
                buffer_add_byte(&text, separator);
            add_cell(&text, values[i], (char)mark, separator == ',' || unit_below(&seed, 2));
        }

        struct sheet_row row = {buffer_text(&text), separator};
        for (size_t i = 0; i < CELLS; i++) {
            struct sheet_row quick = row;

            assert_true(sheet_next_cell(&row, &cell) && sheet_read_number(cell.text, mark, &value));
            if (value != values[i])
                fail_msg("%.*s was read as %.17g", TEXT_ARGS(cell.text), value);
            if (sheet_next_plain_number(&quick, mark, &value)) {
                assert_true(value == values[i] && quick.rest.size == row.rest.size);
                quick_count++;
            }
        }
        assert_false(sheet_next_cell(&row, &cell));
    }
    assert_true(quick_count > 1000);
    buffer_release(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_of_numbers_reads_back_exactly_in_every_dialect_and_by_both_ways),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
