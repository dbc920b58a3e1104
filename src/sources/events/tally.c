#include "sources/events/tally.h"

#include "base/calendar.h"
#include "base/hash.h"
#include "base/keyed_list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A window has room for more groups than there are instances, so that a crowd of newcomers
     * does not push those that are known into `_Other`. */
    SPARE_GROUPS = 20000,
    RUN_MEMORY_BYTES = 256 << 20,
};

#define OTHER "_Other"
#define EMPTY "_Empty"
#define NO_WINDOW INT64_MIN

/* Windows go by their number: their start, divided by their length. */
struct member {
    uint64_t key;
    int64_t first_window; /* from which its totals count */
    int64_t last_window;  /* that had a row for it */
    char *texts;          /* the value of each key column, each ended by NUL */
    bool has_news;        /* since the last frame that had a new window */
    bool is_spent;        /* that frame showed it without any */
    struct score {
        double value; /* a total, or the last window's value */
        double shown; /* the total in that frame */
    } scores[];       /* for each counter */
};

struct tally {
    const struct synthetic *synthetic;
    struct query *query;
    const struct query_result *result;
    struct schema schema;
    struct counter_def *counters;
    size_t window_column;
    int64_t linger_windows;
    uint64_t other_key;

    struct query_run *run;
    uint64_t runs; /* each counts from zero, so its series are new ones */
    struct keyed_list members;
    struct buffer texts;
    int64_t next_window; /* the first that no frame has shown */

    size_t checked_fields;
    const char *counter_with_text; /* the first */
    bool has_told_of_text, has_told_of_groups;
};

static bool is_counter(const struct query_column *column)
{
    return column->role == ROLE_ADDITIVE || column->role == ROLE_AGGREGATE;
}

static int64_t window_at(const struct tally *self, int64_t time_ns)
{
    return time_ns / self->result->window_ns - (time_ns % self->result->window_ns < 0);
}

/* --- The schema ----------------------------------------------------------------------------- */

/* A total's clock counts windows, so its rate is the mean for a window. */
static struct counter_def define_counter(const struct query_column *column, int64_t window_ns)
{
    bool is_total = column->role == ROLE_ADDITIVE;

    return (struct counter_def){
        .name = column->name,
        .type = !is_total                    ? COUNTER_REAL
                : window_ns == NS_PER_SECOND ? COUNTER_TALLY_RATE
                                             : COUNTER_TALLY_MEAN,
        .help = is_total
                    ? "A total over events, shown as the mean for a window since the last round."
                    : "The value of the last window that has closed.",
        .unit = column->type == VALUE_TIMESPAN                              ? UNIT_SECONDS
                : text_matches(text_from(column->name), TEXT_OF("*bytes*")) ? UNIT_BYTES
                                                                            : UNIT_NONE,
        .frequency = 1,
    };
}

static void define_schema(struct tally *self)
{
    const struct synthetic *synthetic = self->synthetic;

    self->schema = (struct schema){
        .name = synthetic->object,
        .help = synthetic->help ? synthetic->help : synthetic->query,
        .counters = self->counters,
        .awaits_events = true,
    };
    for (size_t i = 0; i < self->result->column_count; i++) {
        const struct query_column *column = &self->result->columns[i];

        if (column->role == ROLE_WINDOW)
            self->window_column = i;
        self->schema.has_instances |= column->role == ROLE_KEY;
        if (is_counter(column))
            self->counters[self->schema.counter_count++] =
                define_counter(column, self->result->window_ns);
    }
}

struct tally *tally_new(const struct synthetic *synthetic, struct error *err)
{
    struct query_error query_err;
    struct query *query = synthetic_compile(synthetic, &query_err);

    if (!query) {
        *err = query_err.cause;
        return NULL;
    }

    const struct query_result *result = query_result(query);
    struct tally *self = calloc(1, sizeof *self);
    if (!self || !(self->counters = calloc(result->column_count, sizeof *self->counters))) {
        query_free(query);
        free(self);
        error_no_memory(err);
        return NULL;
    }
    self->synthetic = synthetic;
    self->query = query;
    self->result = result;
    self->linger_windows = TALLY_LINGER_MS * NS_PER_MS / result->window_ns;
    if (self->linger_windows < TALLY_LINGER_WINDOWS)
        self->linger_windows = TALLY_LINGER_WINDOWS;
    self->texts.limit = result->column_count * (FRAME_MAX_NAME + 1);
    define_schema(self);
    return self;
}

void tally_free(struct tally *tally)
{
    if (!tally)
        return;
    tally_stop(tally);
    buffer_release(&tally->texts);
    query_free(tally->query);
    free(tally->counters);
    free(tally);
}

const struct schema *tally_schema(const struct tally *tally)
{
    return &tally->schema;
}

const struct scan *tally_scan(const struct tally *tally)
{
    return query_scan(tally->query);
}

int64_t tally_window_ns(const struct tally *tally)
{
    return tally->result->window_ns;
}

int64_t tally_linger_ns(const struct tally *tally)
{
    return tally->linger_windows * tally->result->window_ns;
}

/* --- Taking the query's rows ---------------------------------------------------------------- */

/* Leaves the row's keys in self->texts, or `_Other` for each if there is no row, and gives their
 * hash. That is of their whole length, though a name holds only their beginning. */
static uint64_t read_keys(struct tally *self, const struct row_batch *rows, size_t row)
{
    struct buffer *texts = &self->texts;
    uint64_t key = 0;

    buffer_truncate(texts, 0);
    for (size_t i = 0; i < self->result->column_count; i++) {
        if (self->result->columns[i].role != ROLE_KEY)
            continue;

        struct value value =
            rows ? column_get(&rows->columns[i], row) : value_string(TEXT_OF(OTHER));
        size_t start = texts->size;
        if (value.type == VALUE_STRING)
            buffer_add(texts, text_head(value.text, FRAME_MAX_NAME));
        else
            query_add_value(texts, value);

        struct text kept = text_skip(buffer_text(texts), start);
        key = hash_pair(key, hash_text(value.type == VALUE_STRING ? value.text : kept));
        kept = text_head(kept, FRAME_MAX_NAME);
        buffer_truncate(texts, start + text_find(kept, '\0'));
        buffer_add_byte(texts, '\0');
    }
    return key;
}

static struct member *add_member(struct tally *self, uint64_t key)
{
    size_t scores_size = self->schema.counter_count * sizeof(struct score);
    struct member *member =
        keyed_list_add(&self->members, key, sizeof *member + scores_size + self->texts.size);

    if (!member)
        return NULL;
    *member =
        (struct member){key, self->next_window, NO_WINDOW, (char *)member->scores + scores_size};
    if (self->texts.size > 0)
        memcpy(member->texts, self->texts.data, self->texts.size);
    return member;
}

/* NULL when out of memory. */
static struct member *find_member(struct tally *self, const struct row_batch *rows, size_t row)
{
    uint64_t key = read_keys(self, rows, row);
    struct member *member = keyed_list_find(&self->members, key);

    if (!member && self->members.count >= self->synthetic->max_instances) {
        key = read_keys(self, NULL, 0);
        member = keyed_list_find(&self->members, key);
    }
    return member ? member : add_member(self, key);
}

static double number_of(struct value value)
{
    switch (value.type) {
    case VALUE_REAL:
        return value.real;
    case VALUE_BOOL:
    case VALUE_LONG:
        return (double)value.integer;
    case VALUE_TIMESPAN:
        return (double)value.integer / NS_PER_SECOND;
    default:
        return NAN;
    }
}

/* A window comes in parts when some of its events were late, and for `_Other`. The parts of a
 * total add up. Of an average, say, nothing true can be made, so the first part stands. */
static void take_row(struct tally *self, struct member *member, const struct row_batch *rows,
                     size_t row, int64_t window)
{
    struct score *score = member->scores;
    bool is_other = member->key == self->other_key;

    for (size_t i = 0; i < self->result->column_count; i++) {
        enum column_role role = self->result->columns[i].role;
        struct value value = column_get(&rows->columns[i], row);
        double number = number_of(value);

        if (role == ROLE_AGGREGATE && value.type == VALUE_STRING && !self->counter_with_text)
            self->counter_with_text = self->result->columns[i].name;
        if (role == ROLE_ADDITIVE && isfinite(score->value + number))
            score->value += number;
        else if (role == ROLE_AGGREGATE && window > member->last_window)
            score->value = number;
        else if (role == ROLE_AGGREGATE && window == member->last_window && is_other)
            score->value = NAN;
        score += is_counter(&self->result->columns[i]);
    }
    member->has_news = true;
    member->is_spent = false;
    if (member->last_window < window)
        member->last_window = window;
}

static bool take_rows(void *context, const struct row_batch *rows)
{
    struct tally *self = context;

    for (size_t row = 0; row < rows->row_count; row++) {
        struct value start = column_get(&rows->columns[self->window_column], row);
        int64_t window = window_at(self, start.integer);

        if (start.type == VALUE_NULL)
            continue;
        if (self->next_window == NO_WINDOW)
            self->next_window = window;

        struct member *member = find_member(self, rows, row);
        if (member)
            take_row(self, member, rows, row, window);
    }
    return true;
}

struct query_run *tally_start(struct tally *tally, struct error *err)
{
    const struct query_limits limits = {
        RUN_MEMORY_BYTES, tally->synthetic->max_instances + SPARE_GROUPS, .keeps_late = true};

    tally_stop(tally);
    tally->runs++;
    tally->other_key = read_keys(tally, NULL, 0);
    tally->run = query_run_open(tally->query, limits,
                                (struct query_receiver){take_rows, .context = tally}, err);
    return tally->run;
}

void tally_stop(struct tally *tally)
{
    query_run_close(tally->run);
    keyed_list_release(&tally->members);
    tally->run = NULL;
    tally->next_window = NO_WINDOW;
}

bool tally_next_warning(struct tally *tally, struct error *warning)
{
    if (tally->run && query_run_next_missing(tally->run, &tally->checked_fields, warning))
        return true;
    if (tally->run && query_run_counts(tally->run).overflowed > 0 && !tally->has_told_of_groups) {
        tally->has_told_of_groups = true;
        error_format(warning,
                     "a window has more groups than the limit of %d beyond max_instances, so "
                     "further ones count as " OTHER ", even if they have an instance",
                     SPARE_GROUPS);
        return true;
    }
    if (!tally->counter_with_text || tally->has_told_of_text)
        return false;
    tally->has_told_of_text = true;
    error_format(warning, "%s is text, and so has no value; put its field in toreal()",
                 tally->counter_with_text);
    return true;
}

/* --- Frames --------------------------------------------------------------------------------- */

/* An instance is named after its keys, and has each as a label. */
static size_t add_instance(struct tally *self, const struct member *member, struct frame *frame)
{
    const struct query_column *columns = self->result->columns;
    const char *text = member->texts;

    buffer_truncate(&self->texts, 0);
    for (size_t i = 0; i < self->result->column_count; i++) {
        if (columns[i].role != ROLE_KEY)
            continue;
        buffer_add_string(&self->texts, text == member->texts ? "" : "/");
        buffer_add_string(&self->texts, text[0] != '\0' ? text : EMPTY);
        text += strlen(text) + 1;
    }

    struct text name = member->key == self->other_key ? TEXT_OF(OTHER) : buffer_text(&self->texts);
    size_t row = frame_add_row(frame, (struct instance_key){name});
    text = member->texts;
    for (size_t i = 0; i < self->result->column_count; i++) {
        if (columns[i].role != ROLE_KEY)
            continue;
        frame_add_label(frame, row, columns[i].name, text_from(text));
        text += strlen(text) + 1;
    }
    return row;
}

static void add_cells(const struct tally *self, const struct member *member, struct frame *frame,
                      size_t row)
{
    bool is_silent = member->last_window < self->next_window - 1;

    frame_set_identity(
        frame, row, hash_pair(hash_pair(member->key, (uint64_t)member->first_window), self->runs));
    frame->clock = (uint64_t)(self->next_window - member->first_window);
    for (size_t i = 0; i < self->schema.counter_count; i++) {
        const struct score *score = &member->scores[i];
        double value = self->counters[i].type != COUNTER_REAL ? score->shown
                       : is_silent                            ? 0
                                                              : score->value;

        if (isfinite(value))
            frame_set_real(frame, row, i, value);
    }
}

static bool lingers(void *context, void *item)
{
    const struct tally *self = context;
    const struct member *member = item;

    return !member->is_spent || member->last_window >= self->next_window - self->linger_windows;
}

/* Totals move only when their clock does. A round without a new window has no mean, and what a late
 * event added in it would be in no other. */
static void advance(struct tally *self, int64_t next_window)
{
    self->next_window = next_window;
    for (size_t i = 0; i < self->members.count; i++) {
        struct member *member = keyed_list_at(&self->members, i);

        for (size_t j = 0; j < self->schema.counter_count; j++)
            member->scores[j].shown = member->scores[j].value;
        member->is_spent = !member->has_news;
        member->has_news = false;
    }
}

void tally_fill(struct tally *tally, int64_t until_ns, struct frame *frame)
{
    int64_t next_window = window_at(tally, until_ns);

    query_run_progress(tally->run, until_ns);
    if (tally->next_window == NO_WINDOW)
        tally->next_window = next_window;
    if (tally->schema.has_instances)
        keyed_list_sweep(&tally->members, lingers, tally);
    else if (tally->members.count == 0)
        add_member(tally, read_keys(tally, NULL, 0));
    if (tally->next_window < next_window)
        advance(tally, next_window);

    for (size_t i = 0; i < tally->members.count; i++) {
        struct member *member = keyed_list_at(&tally->members, i);

        add_cells(tally, member, frame,
                  tally->schema.has_instances ? add_instance(tally, member, frame) : 0);
    }
}
