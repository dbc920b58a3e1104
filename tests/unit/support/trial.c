#include "support/trial.h"

#include "base/calendar.h"
#include "base/number.h"
#include "support/unit.h"

static void add_value(struct buffer *out, struct value value)
{
    if (value.type == VALUE_NULL) {
        buffer_add_string(out, "null");
    } else if (value.type == VALUE_DATETIME) {
        number_add_exact(out, (double)value.integer / 1e9);
        buffer_add_byte(out, 's');
    } else {
        query_add_value(out, value);
    }
}

static void add_fields(struct buffer *out, struct text fields)
{
    struct field field;

    for (size_t i = 0; query_next_field(&fields, &field); i++) {
        buffer_add_format(out, "%s%.*s=", i > 0 ? " " : "", TEXT_ARGS(field.name));
        add_value(out, field.value);
    }
}

static bool on_rows(void *context, const struct row_batch *rows)
{
    struct trial *trial = context;
    const struct query_result *result = query_result(trial->query);

    assert_true(rows->row_count > 0);
    for (size_t row = 0; row < rows->row_count; row++) {
        for (size_t i = 0; i < result->column_count; i++) {
            struct value value = column_get(&rows->columns[i], row);
            enum value_type type = result->columns[i].type;

            if (type != TYPE_DYNAMIC && (value.type != VALUE_NULL || type == VALUE_STRING))
                assert_int_equal(value.type, type);
            if (i > 0 || row > 0 || trial->rows.size > 0)
                buffer_add_byte(&trial->rows, i > 0 ? ',' : ';');
            if (result->columns[i].role == ROLE_FIELDS)
                add_fields(&trial->rows, value.text);
            else
                add_value(&trial->rows, value);
        }
    }
    return true;
}

void trial_open(struct trial *trial, const char *text, struct query_options options,
                struct query_limits limits)
{
    struct query_error mistake;
    struct error err;

    options.now_ns = TRIAL_NOW_S * NS_PER_SECOND;
    *trial =
        (struct trial){query_compile(text_from(text), &options, &mistake), .rows.limit = 1 << 24};
    if (!trial->query)
        fail_msg("%s", mistake.message);
    trial->run =
        query_run_open(trial->query, limits, (struct query_receiver){on_rows, NULL, trial}, &err);
    assert_non_null(trial->run);
    trial->handler = query_run_handler(trial->run);
}

const char *trial_take(struct trial *trial)
{
    const char *rows = buffer_string(&trial->rows);

    buffer_truncate(&trial->rows, 0);
    return rows;
}

void trial_end(struct trial *trial, const char *expected)
{
    struct error err;

    if (!query_run_finish(trial->run, &err))
        fail_msg("%s", err.message);
    assert_string_equal(trial_take(trial), expected);
    trial_close(trial);
}

void trial_end_failed(struct trial *trial, const char *part)
{
    struct error err;

    assert_false(query_run_finish(trial->run, &err));
    assert_contains(err.message, part);
    assert_false(query_run_is_hungry(trial->run));
    assert_non_null(query_run_failure(trial->run));
    trial_close(trial);
}

void trial_close(struct trial *trial)
{
    query_run_close(trial->run);
    query_free(trial->query);
    buffer_release(&trial->rows);
}
