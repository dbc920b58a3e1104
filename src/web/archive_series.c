/* Reads the range twice. The chunks' summaries give the statistics of all that the paths select,
 * and so which series are kept. Only those are then drawn to the end; see web/plot.h. */
#include "base/array.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/number.h"
#include "web/archive.h"
#include "web/plot.h"
#include "web/series_name.h"
#include "web/visit.h"

#include <stdlib.h>

#define NOT_SELECTED UINT32_MAX

enum {
    MAX_EARLY_BYTES = 16 << 20, /* of curves that may turn out not to be kept */
    MAX_NAMES_BYTES = 256 << 20,
    MAP_BYTES_A_KEY = 64, /* at worst */
    WORD_BITS = 64,
};

/* A series that some path selects. */
struct entry {
    uint64_t matches[ARCHIVE_MAX_PATHS / WORD_BITS]; /* a bit for each path */
    size_t name_at;                                  /* in the names */
    size_t name_size;
    bool is_total;
    bool is_kept;
    struct plot plot;
};

struct drawing {
    const struct archive_choice *choice;
    struct visit visit;
    int64_t since_ns, until_ns; /* what is read */
    int64_t from_ms, to_ms;     /* what is answered */
    struct entry *entries;
    size_t entry_count;
    size_t entry_capacity;
    struct map by_serial; /* of every series that was met; NOT_SELECTED for most */
    struct map by_path;   /* a series stays one when its labels change */
    size_t curve_bytes;
    struct buffer names; /* as JSON */
};

struct rank {
    double sum; /* by the average, what was busy for a moment would outrank all else */
    size_t index;
};

static bool run_out_of_memory(struct drawing *self)
{
    return visit_fail(&self->visit, ARCHIVE_UNREADABLE, "out of memory");
}

static struct entry *entry_of(const struct drawing *self, const struct series *series)
{
    uint32_t index = NOT_SELECTED;

    map_get(&self->by_serial, series->serial, &index);
    return index == NOT_SELECTED ? NULL : &self->entries[index];
}

static bool has_path(const struct entry *entry, size_t path)
{
    return entry->matches[path / WORD_BITS] >> path % WORD_BITS & 1;
}

/* Ends a call that drew: its curve had that many bytes before. */
static bool account(struct drawing *self, const struct plot *plot, size_t former_bytes,
                    bool is_drawn)
{
    size_t bytes = curve_bytes(&plot->curve);
    size_t growth = bytes > former_bytes ? bytes - former_bytes : 0;

    self->curve_bytes += growth;
    return is_drawn ? visit_charge(&self->visit, growth) : run_out_of_memory(self);
}

/* --- The range ------------------------------------------------------------------------------ */

/* What is recorded meanwhile is left out, so that both readings see the same. */
static bool settle_range(struct drawing *self)
{
    struct archive_range range = self->choice->range;
    struct history_extent extent = {0};
    struct error err;

    if (self->visit.history && !history_extent(self->visit.history, &extent, &err))
        return visit_fail(&self->visit, ARCHIVE_UNREADABLE, err.message);

    int64_t last_ns =
        extent.rounds > 0 && extent.last_ns < range.to_ns ? extent.last_ns : range.to_ns;
    self->since_ns = range.from_ns;
    self->until_ns = last_ns + (last_ns < INT64_MAX);
    self->from_ms = plot_ms(range.from_ns == INT64_MIN ? extent.first_ns : range.from_ns);
    self->to_ms = plot_ms(range.to_ns == INT64_MAX ? extent.last_ns : range.to_ns);
    if (self->from_ms > self->to_ms && range.from_ns == INT64_MIN)
        self->from_ms = self->to_ms;
    else if (self->from_ms > self->to_ms)
        self->to_ms = self->from_ms;
    return true;
}

/* Whole seconds if it is more than one, so that buckets start at round times. */
static int64_t bucket_width_ms(const struct drawing *self)
{
    int64_t width_ms = (self->to_ms - self->from_ms) / (int64_t)self->choice->points + 1;

    return width_ms > 1000 ? (width_ms + 999) / 1000 * 1000 : width_ms;
}

/* --- Statistics ----------------------------------------------------------------------------- */

/* Unlike path_hash it minds letter case, as the names of Linux's processes do. */
static uint64_t hash_names(struct path path)
{
    return hash_pair(hash_pair(hash_text(path.host), hash_text(path.object)),
                     hash_pair(hash_text(path.instance), hash_text(path.counter)));
}

static uint32_t enter(struct drawing *self, const struct series *series)
{
    const struct archive_choice *choice = self->choice;
    struct entry entry = {.name_at = self->names.size,
                          .is_total = series_is_total(series),
                          .plot = plot_start(bucket_width_ms(self))};
    bool is_selected = choice->path_count == 0;

    for (size_t i = 0; i < choice->path_count; i++) {
        if (series_name_matches(series, choice->paths[i])) {
            entry.matches[i / WORD_BITS] |= UINT64_C(1) << i % WORD_BITS;
            is_selected = true;
        }
    }
    if (!is_selected)
        return NOT_SELECTED;

    uint64_t key = hash_names(series_path(series));
    uint32_t index = (uint32_t)self->entry_count;
    if (map_get(&self->by_path, key, &index))
        return index;
    series_name_add(&self->names, series, choice->paths, choice->path_count);
    entry.name_size = self->names.size - entry.name_at;
    /* Both arrays may be half empty. */
    if (!visit_charge(&self->visit, 2 * (sizeof entry + entry.name_size) + MAP_BYTES_A_KEY))
        return NOT_SELECTED;
    if (self->names.failed) {
        visit_fail(&self->visit, ARCHIVE_TOO_MUCH,
                   "the series' names pass the limit of 256MB, or memory is short");
        return NOT_SELECTED;
    }
    if (!ARRAY_RESERVE(self->entries, self->entry_capacity, (size_t)index + 1) ||
        !map_put(&self->by_path, key, index)) {
        run_out_of_memory(self);
        return NOT_SELECTED;
    }
    self->entries[self->entry_count++] = entry;
    return index;
}

static bool is_selected(void *context, const struct series *series)
{
    struct drawing *self = context;
    uint32_t index;

    if (map_get(&self->by_serial, series->serial, &index))
        return index != NOT_SELECTED;
    if (!visit_charge(&self->visit, MAP_BYTES_A_KEY))
        return false;
    index = enter(self, series);
    return map_put(&self->by_serial, series->serial, index) ? index != NOT_SELECTED
                                                            : run_out_of_memory(self);
}

static bool count_summary(void *context, const struct series *series,
                          const struct history_summary *summary)
{
    struct drawing *self = context;
    struct plot *plot = &entry_of(self, series)->plot;
    size_t bytes = curve_bytes(&plot->curve);

    return account(self, plot, bytes,
                   plot_count(plot, summary, self->curve_bytes < MAX_EARLY_BYTES));
}

/* --- The top -------------------------------------------------------------------------------- */

static int compare_ranks(const void *a, const void *b)
{
    const struct rank *left = a;
    const struct rank *right = b;

    if (left->sum != right->sum)
        return left->sum > right->sum ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

static void keep_top(struct drawing *self, size_t path, struct rank *ranks)
{
    size_t count = 0;

    for (size_t i = 0; i < self->entry_count; i++) {
        struct entry *entry = &self->entries[i];

        if (entry->plot.whole.count == 0 || !has_path(entry, path))
            continue;

        double sum = entry->plot.whole.sum;
        if (entry->is_total)
            entry->is_kept = true;
        else
            ranks[count++] = (struct rank){isnan(sum) ? 0 : sum, i};
    }
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    for (size_t i = 0; i < count && i < self->choice->top; i++)
        self->entries[ranks[i].index].is_kept = true;
}

static bool choose_series(struct drawing *self)
{
    const struct archive_choice *choice = self->choice;
    struct rank *ranks = calloc(self->entry_count + 1, sizeof *ranks);

    if (!ranks)
        return run_out_of_memory(self);
    for (size_t i = 0; i < self->entry_count; i++) {
        struct entry *entry = &self->entries[i];

        entry->is_kept = choice->path_count == 0 && entry->plot.whole.count > 0;
        plot_settle(&entry->plot, choice->points);
    }
    for (size_t path = 0; path < choice->path_count && visit_check(&self->visit); path++)
        keep_top(self, path, ranks);
    free(ranks);
    return !self->visit.has_failed;
}

/* --- Points --------------------------------------------------------------------------------- */

static bool is_kept(void *context, const struct series *series)
{
    const struct entry *entry = entry_of(context, series);

    return entry && entry->is_kept;
}

static bool is_lacking(void *context, int64_t first_ns, int64_t last_ns)
{
    const struct drawing *self = context;

    for (size_t i = 0; i < self->entry_count; i++) {
        if (self->entries[i].is_kept && plot_lacks(&self->entries[i].plot, first_ns, last_ns))
            return true;
    }
    return false;
}

static bool takes_summary(void *context, const struct series *series,
                          const struct history_summary *summary)
{
    return plot_takes_summary(&entry_of(context, series)->plot, summary);
}

static bool draw_summary(void *context, const struct series *series,
                         const struct history_summary *summary)
{
    struct plot *plot = &entry_of(context, series)->plot;
    size_t bytes = curve_bytes(&plot->curve);

    return account(context, plot, bytes, plot_draw_summary(plot, summary));
}

static bool draw_values(void *context, const struct series *series,
                        const struct history_values *values)
{
    struct plot *plot = &entry_of(context, series)->plot;
    size_t bytes = curve_bytes(&plot->curve);

    return account(context, plot, bytes, plot_draw_values(plot, values));
}

/* --- The answer ----------------------------------------------------------------------------- */

static void write_entry(const struct drawing *self, struct entry *entry, struct buffer *json)
{
    buffer_add_byte(json, '{');
    buffer_add(json,
               text_head(text_skip(buffer_text(&self->names), entry->name_at), entry->name_size));
    buffer_add_byte(json, ',');
    plot_write(&entry->plot, self->from_ms, json);
    buffer_add_byte(json, '}');
}

static size_t count_left_out(const struct drawing *self, size_t path)
{
    size_t count = 0;

    for (size_t i = 0; i < self->entry_count; i++) {
        const struct entry *entry = &self->entries[i];

        count += has_path(entry, path) && entry->plot.whole.count > 0 && !entry->is_kept;
    }
    return count;
}

static void write_answer(struct drawing *self, struct buffer *json)
{
    size_t written = 0;

    buffer_add_string(json, "{\"from\":");
    number_add_i64(json, self->from_ms);
    buffer_add_string(json, ",\"to\":");
    number_add_i64(json, self->to_ms);
    buffer_add_string(json, ",\"more\":[");
    for (size_t path = 0; path < self->choice->path_count; path++)
        buffer_add_format(json, "%s%zu", path > 0 ? "," : "", count_left_out(self, path));
    buffer_add_string(json, "],\"series\":[");
    for (size_t i = 0; i < self->entry_count && !json->failed; i++) {
        if (!self->entries[i].is_kept || !visit_check(&self->visit))
            continue;
        buffer_add_string(json, written++ > 0 ? "," : "");
        write_entry(self, &self->entries[i], json);
    }
    buffer_add_string(json, "]}");
}

static bool read_range(struct drawing *self)
{
    const struct history_scan counting = {self->since_ns, self->until_ns, is_selected,
                                          .on_summary = count_summary, .context = self};
    const struct history_scan drawing = {self->since_ns, self->until_ns, is_kept, draw_values,
                                         draw_summary,   takes_summary,  self,    is_lacking};

    return visit_scan(&self->visit, &counting) && choose_series(self) &&
           visit_scan(&self->visit, &drawing);
}

bool archive_series(const struct archive *archive, const struct archive_choice *choice,
                    struct archive_limits limits, struct buffer *json, struct archive_error *err)
{
    struct drawing self = {choice, .names = {.limit = MAX_NAMES_BYTES}};

    if (visit_open(&self.visit, archive, limits, err) && settle_range(&self) && read_range(&self))
        write_answer(&self, json);
    for (size_t i = 0; i < self.entry_count; i++)
        plot_release(&self.entries[i].plot);
    free(self.entries);
    map_release(&self.by_serial);
    map_release(&self.by_path);
    buffer_release(&self.names);
    return visit_close(&self.visit, json);
}
