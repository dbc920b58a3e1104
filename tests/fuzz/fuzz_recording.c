/* The rows of a recording, which get right checksums and sound pages so that the decoders see them.
 * A part is a table's first letter, the row's id and other numbers in 64 bits each, and its blob.
 */
#include "history/database.h"
#include "history/history.h"
#include "history/sealer.h"
#include "play.h"

static const struct {
    char letter;
    size_t number_count;
    const char *statement;
} tables[] = {
    {'c', 3, "REPLACE INTO chunks VALUES (?1, ?2, ?3, ?4)"},
    {'o', 1, "REPLACE INTO objects VALUES (?1, ?2, ?5)"},
    {'p', 0, "REPLACE INTO parts VALUES (?1, ?5)"},
};

/* Kept open, since loading their libraries costs more than all the rest. */
static struct database database;
static struct sealer sealer;

static void add_row(struct cursor row)
{
    char letter = (char)cursor_u8(&row);
    struct parameters parameters = {{(int64_t)cursor_u64(&row)}};
    struct error err;

    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (letter != tables[i].letter)
            continue;
        for (size_t k = 1; k <= tables[i].number_count; k++)
            parameters.numbers[k] = (int64_t)cursor_u64(&row);
        FUZZ_CHECK(sealer_seal(&sealer, parameters.numbers[0],
                               bytes_as_text(bytes_skip(row.bytes, row.at)), false));
        parameters.blob = buffer_text(&sealer.row);
        FUZZ_CHECK(database_ask(&database, tables[i].statement, parameters, NULL, &err));
    }
}

static void write_rows(const char *path, struct bytes rows)
{
    static bool is_open;
    struct error err;

    if (!is_open)
        FUZZ_CHECK(sealer_open(&sealer, &err) &&
                   database_open(&database, path, DATABASE_CREATE, &err) &&
                   database_lay_out(&database, &err) &&
                   database_run(&database, "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY",
                                &err));
    is_open = true;
    FUZZ_CHECK(database_run(
        &database, "BEGIN; DELETE FROM chunks; DELETE FROM objects; DELETE FROM parts", &err));
    for (struct bytes row; fuzz_next_part(&rows, &row);)
        add_row((struct cursor){row});
    FUZZ_CHECK(database_run(&database, "COMMIT", &err));
}

static bool check_values(void *context, const struct series *series,
                         const struct history_values *values)
{
    (void)context;
    fuzz_check_text(series_path(series).instance);
    FUZZ_CHECK(values->count > 0);
    for (size_t i = 0; i < values->count; i++)
        FUZZ_CHECK(isfinite(values->values[i]));
    return true;
}

static bool check_summary(void *context, const struct series *series,
                          const struct history_summary *summary)
{
    (void)context, (void)series;
    FUZZ_CHECK(summary->count > 0 && summary->first_ns <= summary->last_ns);
    return true;
}

void fuzz_one(struct bytes input)
{
    const char *path = fuzz_path("r.tacho");
    struct error err;

    write_rows(path, input);
    if (input.size % 2) { /* one reader an input, since opening is the larger part */
        play_counters(&recording_log_kind, path);
        return;
    }

    struct history *history = history_open(path, &err);
    FUZZ_CHECK(history);
    history_scan(history, &(struct history_scan){INT64_MIN, INT64_MAX, .on_values = check_values},
                 &err);
    history_scan(history, &(struct history_scan){INT64_MIN, INT64_MAX, .on_summary = check_summary},
                 &err);
    history_close(history);
}
