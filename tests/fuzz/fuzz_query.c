/* A query, which is run on a few awkward rows if it compiles. */
#include "base/calendar.h"
#include "harness.h"
#include "query/run.h"

#include <math.h>

enum { ROWS = 6 };

static const int64_t longs[ROWS] = {0, 1, -1, 443, INT64_MAX, INT64_MIN};
static const double reals[ROWS] = {0, 0.5, -3, 1e308, -1e308, 5e-324};
static const char *const strings[ROWS] = {"", "a", "Process", "-12", "2026-01-05", "Zoë 1.5"};
static const int64_t times_ns[ROWS] = {0, 1, NS_PER_SECOND, 61 * NS_PER_SECOND, 0, INT64_MAX / 2};

/* A letter for the type of each column. */
static const char *const layouts[] = {
    [TABLE_COUNTERS] = "tssssrb",
    [TABLE_CUSTOM_METRICS] = "tsrrlrrrssb",
};

static bool check_rows(void *context, const struct row_batch *rows)
{
    const struct query_result *result = query_result(context);
    struct buffer text = {.limit = 1 << 16};

    for (size_t i = 0; i < result->column_count; i++) {
        for (size_t row = 0; row < rows->row_count; row++) {
            struct value value = column_get(&rows->columns[i], row);
            enum value_type type = result->columns[i].type;

            if (result->columns[i].role == ROLE_FIELDS)
                continue;
            FUZZ_CHECK(type == TYPE_DYNAMIC || value.type == VALUE_NULL || value.type == type);
            query_add_value(&text, value);
        }
    }
    buffer_release(&text);
    return true;
}

static void feed_batch(struct query_run *run, const char *layout)
{
    static const uint32_t codes[ROWS] = {0, 1, 1, 3, 5, 4};
    struct column columns[METRICS_COLUMNS];
    struct value texts[ROWS];

    for (size_t row = 0; row < ROWS; row++)
        texts[row] = value_string(text_from(strings[row]));
    for (size_t i = 0; layout[i]; i++) {
        if (layout[i] == 't')
            columns[i] = column_integers(VALUE_DATETIME, times_ns);
        else if (layout[i] == 'l')
            columns[i] = column_integers(VALUE_LONG, longs);
        else if (layout[i] == 'r')
            columns[i] = column_reals(reals);
        else if (layout[i] == 's')
            columns[i] = i % 2 ? column_coded(texts, ROWS, codes) : column_values(texts);
        else
            columns[i] = column_constant((struct value){VALUE_LABELS, .text = TEXT_OF("pid\0"
                                                                                      "4\0")});
    }
    query_run_feed(run, &(struct row_batch){columns, ROWS});
}

static void feed_events(struct query_run *run)
{
    const struct event_handler handler = query_run_handler(run);

    for (size_t i = 0; i < ROWS; i++) {
        struct text text = text_from(strings[i]);
        const struct field fields[] = {
            {TEXT_OF("a"), value_long(longs[i])},
            {TEXT_OF("b"), value_real(i == 0 ? NAN : reals[i])},
            {TEXT_OF("s"), value_string(text)},
            {TEXT_OF("x"), {(enum value_type)(i % 3 + VALUE_REAL), .integer = longs[i]}},
        };

        if (handler.on_event)
            handler.on_event(handler.context, &(struct event){times_ns[i], text, text, (int64_t)i,
                                                              -1, fields, COUNT_OF(fields)});
        if (handler.on_transfer)
            handler.on_transfer(
                handler.context,
                &(struct transfer){
                    times_ns[i], i * 1000, 1, {(uint8_t)i}, 443, 80, i % 2, (int64_t)i - 1, text});
        if (i == 3)
            query_run_progress(run, times_ns[i]);
    }
}

void fuzz_one(struct bytes input)
{
    const struct query_options options = {1000 * NS_PER_SECOND, input.size % 4 == 0,
                                          input.size % 3 == 0};
    struct query_error mistake;
    struct error err;
    struct query *query = query_compile(bytes_as_text(input), &options, &mistake);

    if (!query) {
        FUZZ_CHECK(mistake.line >= 1 && mistake.column >= 1 && mistake.length >= 1);
        fuzz_check_text(text_from(mistake.message));
        return;
    }

    enum table_kind table = query_scan(query)->table;
    struct query_run *run = query_run_open(query, (struct query_limits){16 << 20, 4},
                                           (struct query_receiver){check_rows, NULL, query}, &err);
    if (run) {
        if (table < COUNT_OF(layouts))
            feed_batch(run, layouts[table]);
        else
            feed_events(run);
        query_run_finish(run, &err);
        query_run_close(run);
    }
    query_free(query);
}
