/* Random queries, each written both in KQL and in SQL, must give the same rows. Every operator
 * makes the columns a and b (long), r (real) and s (string) anew, so any can follow any other.
 * Reals stay multiples of a quarter, so that no sum depends on its order. */
#include "base/calendar.h"
#include "support/trial.h"
#include "support/unit.h"

#include <sqlite3.h>
#include <stdio.h>
#include <string.h>

enum { QUERIES = 200, ROWS = 1300, MAX_OPERATORS = 4, MAX_DEPTH = 3, MAX_PARTS = 5 };

/* $1 and so on stand for parts, whose types the letters give: Long, Real, String or Bool. */
struct form {
    char type;
    const char *parts;
    const char *kql;
    const char *sql;
};

#define SQL_ORDER "a, b DESC, r, s DESC"
#define KQL_ORDER "a asc, b, r asc, s desc"

static const struct form forms[] = {
    {'L', "", "a", "a"},
    {'L', "", "b", "b"},
    {'L', "", "3", "3"},
    {'R', "", "r", "r"},
    {'R', "", "1.25", "1.25"},
    {'S', "", "s", "s"},
    {'S', "", "'ng'", "'ng'"},
    {'B', "", "(a < 50)", "(a < 50)"},
    {'B', "", "(b > 2)", "(b > 2)"},
    {'L', "LL", "($1 + $2)", "($1 + $2)"},
    {'L', "LL", "($1 - $2 * 2)", "($1 - $2 * 2)"},
    {'L', "LL", "($1 / $2)", "($1 / $2)"},
    {'L', "LL", "($1 % $2)", "(($1 % $2 + abs($2)) % $2)"},
    {'L', "L", "bin($1, 4)", "($1 & ~3)"},
    {'L', "L", "abs(-$1)", "abs($1)"},
    {'L', "R", "tolong($1)", "CAST($1 AS INTEGER)"},
    {'L', "S", "strlen($1)", "length($1)"},
    {'L', "SS", "indexof($1, $2)", "(instr($1, $2) - 1)"},
    {'L', "LL", "coalesce($1, $2)", "coalesce($1, $2)"},
    {'L', "BLL", "iff($1, $2, $3)", "iif($1, $2, $3)"},
    {'R', "RL", "($1 - $2)", "($1 - $2)"},
    {'R', "L", "($1 / 4.0)", "($1 / 4.0)"},
    {'R', "R", "round($1)", "round($1)"},
    {'R', "BRBLR", "case($1, $2, $3, $4, $5)",
     "CASE WHEN $1 THEN $2 WHEN $3 THEN $4 + 0.0 ELSE $5 END"},
    {'S', "SL", "strcat($1, $2)", "($1 || coalesce($2, ''))"},
    {'S', "S", "toupper($1)", "upper($1)"},
    {'S', "S", "substring($1, 1, 3)", "substr($1, 2, 3)"},
    {'S', "BSS", "iff($1, $2, $3)", "iif($1, $2, $3)"},
    {'B', "LR", "($1 <= $2)", "($1 <= $2)"},
    {'B', "LL", "($1 == $2)", "iif(coalesce($1, $2) IS NULL, NULL, $1 IS $2)"},
    {'B', "L", "($1 != 3)", "($1 IS NOT 3)"},
    {'B', "L", "($1 !in (1, 2, 6))", "coalesce($1 NOT IN (1, 2, 6), 1)"},
    {'B', "RLL", "($1 between ($2 .. $3))", "($1 BETWEEN $2 AND $3)"},
    {'B', "SS", "($1 == $2)", "($1 = $2)"},
    {'B', "SS", "($1 !~ $2)", "(lower($1) <> lower($2))"},
    {'B', "SS", "($1 contains $2)", "($1 LIKE '%' || $2 || '%')"},
    {'B', "SS", "($1 !startswith $2)", "($1 NOT LIKE $2 || '%')"},
    {'B', "SS", "($1 endswith $2)", "($1 LIKE '%' || $2)"},
    {'B', "S", "($1 has 'host')", "(' ' || $1 || ' ' LIKE '% host %')"},
    {'B', "BBB", "($1 or $2 and $3)", "($1 OR $2 AND $3)"},
    {'B', "BB", "($1 and not($2))", "($1 AND NOT $2)"},
    {'B', "L", "isnull($1)", "($1 IS NULL)"},
    {'|', "B", "where $1", "SELECT * FROM t WHERE $1"},
    {'|', "LLRS", "project a = $1, b = $2, r = $3, s = $4", "SELECT $1, $2, $3, $4 FROM t"},
    {'|', "LS", "extend b = $1, s = $2", "SELECT a, $1, r, $2 FROM t"},
    {'|', "L", "distinct a = $1, b, r = round(r), s", "SELECT DISTINCT $1, b, round(r), s FROM t"},
    {'|', "L", "order by $1 desc nulls first, " KQL_ORDER " | take 40",
     "SELECT * FROM t ORDER BY $1 + 0 DESC NULLS FIRST, " SQL_ORDER " LIMIT 40"},
    {'|', "LR", "sort by " KQL_ORDER " | extend a = next($1, 2), r = prev($2, 1, 0.5)",
     "SELECT lead($1, 2) OVER w, b, lag($2, 1, 0.5) OVER w, s FROM t WINDOW w AS (ORDER "
     "BY " SQL_ORDER ")"},
    {'|', "LBRS", "summarize a = sum($1), b = countif($2), r = max($3) by s = $4",
     "SELECT coalesce(sum($1), 0), count(*) FILTER (WHERE $2), max($3), $4 FROM t GROUP BY 4"},
    {'|', "LRS",
     "summarize b = dcount(b) - count(), r = bin(avg(coalesce($2, 0)), 0.25) by a = $1, s = $3",
     "SELECT $1, count(DISTINCT b) - count(*), floor(avg(coalesce($2, 0)) * 4) / 4, $3 FROM t "
     "GROUP BY 1, 4"},
    {'|', "LRBS", "summarize a = min($1), b = count(), r = sumif($2, $3), s = max($4)",
     "SELECT min($1), count(*), total($2) FILTER (WHERE $3), coalesce(max($4), '') FROM t"},
};

/* How the table's rows become the four columns. */
static const struct form starts[] = {
    {0, "", "project a = size, b = pid, r = remote_port / 4.0, s = process",
     "SELECT size, pid, port / 4.0, process FROM tcp"},
    {0, "",
     "where direction == 'recv' | project a = size, b = pid, r = todouble(remote_port), s = "
     "remote_addr",
     "SELECT size, pid, port + 0.0, address FROM tcp WHERE NOT is_send"},
    {0, "",
     "summarize a = sum(size), r = count() / 4.0 by t = bin(timestamp, 2s), s = remote_addr | "
     "extend b = (t - datetime(1970-01-01)) / 1s | extend b = tolong(b)",
     "SELECT sum(size), ms / 2000 * 2, count(*) / 4.0, address FROM tcp GROUP BY 2, 4"},
};

struct pair {
    struct buffer kql, sql;
};

#define EMPTY_PAIR ((struct pair){{.limit = 1 << 20}, {.limit = 1 << 20}})

static void release(struct pair *pair)
{
    buffer_release(&pair->kql);
    buffer_release(&pair->sql);
}

static size_t below(uint64_t *seed, size_t count)
{
    return (size_t)unit_below(seed, count);
}

static void fill_in(struct buffer *out, const char *form, const struct pair *parts, bool is_sql)
{
    for (; *form; form++) {
        if (*form == '$') {
            const struct pair *part = &parts[*++form - '1'];

            buffer_add(out, buffer_text(is_sql ? &part->sql : &part->kql));
        } else {
            buffer_add_byte(out, *form);
        }
    }
}

static struct pair invent(uint64_t *seed, char type, size_t depth)
{
    struct pair pair = EMPTY_PAIR, parts[MAX_PARTS];
    const struct form *form;

    do
        form = &forms[below(seed, COUNT_OF(forms))];
    while (form->type != type || (depth == 0 && *form->parts));
    for (size_t i = 0; form->parts[i]; i++)
        parts[i] = invent(seed, form->parts[i], below(seed, depth));
    fill_in(&pair.kql, form->kql, parts, false);
    fill_in(&pair.sql, form->sql, parts, true);
    for (size_t i = 0; form->parts[i]; i++)
        release(&parts[i]);
    return pair;
}

static void execute(sqlite3 *db, const char *format, const char *part)
{
    char *sql = sqlite3_mprintf(format, part);

    if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail_msg("%s: %s", sql, sqlite3_errmsg(db));
    sqlite3_free(sql);
}

static void invent_rows(sqlite3 *db, struct transfer *rows)
{
    static const char *const processes[] = {"nginx",   "NGINX",  "host agent",
                                            "svchost", "a Host", ""};
    uint64_t seed = 0;
    char values[200];

    execute(db, "CREATE TABLE tcp(%s)", "ms, is_send, size, address, port, pid, process");
    for (size_t i = 0; i < ROWS; i++) {
        struct transfer *row = &rows[i];

        *row = (struct transfer){
            (int64_t)i * 37 * NS_PER_MS, below(&seed, 100), 1, {[10] = 0xFF, 0xFF, 10}};
        row->remote_address[15] = (uint8_t)below(&seed, 12);
        row->remote_port = (uint16_t)below(&seed, 40);
        row->is_send = below(&seed, 2);
        row->pid = (int64_t)below(&seed, 8) - 1;
        row->process = text_from(processes[below(&seed, COUNT_OF(processes))]);
        snprintf(values, sizeof values, "%zu, %d, %d, '10.0.0.%d', %d, nullif(%d, -1), '%s'",
                 i * 37, row->is_send, (int)row->size, row->remote_address[15], row->remote_port,
                 (int)row->pid, row->process.data);
        execute(db, "INSERT INTO tcp VALUES (%s)", values);
    }
}

static void apply(sqlite3 *db, const char *select)
{
    execute(db,
            "CREATE TABLE made(a, b, r, s); INSERT INTO made %s; DROP TABLE IF EXISTS t; ALTER "
            "TABLE made RENAME TO t",
            select);
}

/* As a trial writes them. */
static size_t add_rows(sqlite3 *db, struct buffer *out)
{
    sqlite3_stmt *select;
    size_t count = 0;

    assert_int_equal(
        sqlite3_prepare_v2(db, "SELECT * FROM t ORDER BY " SQL_ORDER, -1, &select, NULL),
        SQLITE_OK);
    for (; sqlite3_step(select) == SQLITE_ROW; count++) {
        for (int i = 0; i < 4; i++) {
            int type = sqlite3_column_type(select, i);

            if (i > 0 || count > 0)
                buffer_add_byte(out, i > 0 ? ',' : ';');
            if (type == SQLITE_FLOAT)
                query_add_value(out, value_real(sqlite3_column_double(select, i)));
            else
                buffer_add_string(out, type == SQLITE_NULL
                                           ? "null"
                                           : (const char *)sqlite3_column_text(select, i));
        }
    }
    sqlite3_finalize(select);
    return count;
}

/* Says how many rows the two agree on. */
static size_t compare(sqlite3 *db, const struct transfer *rows, uint64_t seed)
{
    const struct form *start = &starts[below(&seed, COUNT_OF(starts))];
    struct pair whole = EMPTY_PAIR;
    struct trial trial;
    struct error err;

    buffer_add_format(&whole.kql, "tcp | %s", start->kql);
    apply(db, start->sql);
    for (size_t left = below(&seed, MAX_OPERATORS) + 1; left > 0; left--) {
        struct pair step = invent(&seed, '|', MAX_DEPTH + 1);

        buffer_add_format(&whole.kql, "\n| %s", buffer_string(&step.kql));
        apply(db, buffer_string(&step.sql));
        release(&step);
    }
    buffer_add_string(&whole.kql, "\n| project a, b, r, s | order by " KQL_ORDER);

    trial_open(&trial, buffer_string(&whole.kql), (struct query_options){0},
               (struct query_limits){0});
    size_t rows_a_batch = below(&seed, 2) ? ROWS : below(&seed, 200) + 1;
    for (size_t i = 0; i < ROWS; i++) {
        if (i % rows_a_batch == 0)
            query_run_progress(trial.run, rows[i].time_ns);
        trial.handler.on_transfer(trial.handler.context, &rows[i]);
    }
    assert_true(query_run_finish(trial.run, &err));

    size_t count = add_rows(db, &whole.sql);
    if (!text_equal(buffer_text(&trial.rows), buffer_text(&whole.sql)))
        fail_msg("%s\ngives %.200s\nnot   %.200s", buffer_string(&whole.kql), trial_take(&trial),
                 buffer_string(&whole.sql));
    trial_close(&trial);
    release(&whole);
    return count;
}

TEST(random_queries_give_what_sqlite_gives)
{
    static struct transfer rows[ROWS];
    uint64_t start = unit_seed();
    size_t with_rows = 0;
    sqlite3 *db;

    assert_int_equal(sqlite3_open(":memory:", &db), SQLITE_OK);
    invent_rows(db, rows);
    for (uint64_t i = 1; i <= QUERIES; i++)
        with_rows += compare(db, rows, start + (i << 32)) > 1;
    assert_true(with_rows > QUERIES / 3);
    sqlite3_close(db);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_queries_give_what_sqlite_gives),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
