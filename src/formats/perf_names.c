#include "formats/perf_names.h"

#include "base/array.h"
#include "base/encoding.h"
#include "base/quantity.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LAST_SYSTEM_INDEX_PAIR = 1, /* its text is a number, not a name */
    MAX_INDEX_DIGITS = 10,
};

struct perf_names_entry {
    uint32_t index;
    uint32_t text_at; /* in its table's texts, ended by NUL */
};

static void release_table(struct perf_names_table *table)
{
    buffer_release(&table->texts);
    free(table->entries);
    *table = (struct perf_names_table){0};
}

void perf_names_release(struct perf_names *names)
{
    for (size_t i = 0; i < PERF_TABLE_COUNT; i++)
        release_table(&names->tables[i]);
}

static bool parse_index(struct bytes string, uint32_t *index)
{
    struct cursor digits = {.bytes = string};
    uint64_t value = 0;

    if (string.size / 2 > MAX_INDEX_DIGITS)
        return false;
    while (cursor_left(&digits) > 0) {
        uint16_t digit = cursor_u16(&digits);

        if (digit < '0' || digit > '9')
            return false;
        value = value * 10 + (uint64_t)(digit - '0');
    }
    *index = (uint32_t)value;
    return value <= UINT32_MAX;
}

static bool add_pair(struct perf_names_table *table, uint32_t index, struct bytes text)
{
    struct perf_names_entry entry = {index, (uint32_t)table->texts.size};

    if (index == LAST_SYSTEM_INDEX_PAIR || text.size == 0)
        return true;
    encoding_add(&table->texts, bytes_as_text(bytes_head(text, (size_t)2 * PERF_TABLE_MAX_TEXT)),
                 ENCODING_UTF16_LE);
    buffer_add_byte(&table->texts, '\0');
    if (table->texts.failed || !ARRAY_RESERVE(table->entries, table->capacity, table->count + 1))
        return false;
    table->entries[table->count++] = entry;
    return true;
}

/* A string that is no index where one is due is passed over, which finds the pairs again. */
static bool add_pairs(struct perf_names_table *table, struct bytes pairs, struct error *err)
{
    struct cursor cursor = {.bytes = pairs};
    bool is_whole = true;

    while (cursor_left(&cursor) > 0) {
        size_t at = cursor.at;
        struct bytes number = cursor_utf16(&cursor);
        uint32_t index;

        if (number.size == 0 && !cursor.failed)
            continue;
        bool has_index = parse_index(number, &index);
        struct bytes text = has_index ? cursor_utf16(&cursor) : number;
        if (cursor.failed)
            return error_set(err, "it is cut short at byte %zu", at);
        if (has_index && !add_pair(table, index, text))
            return error_no_memory(err);
        if (!has_index && is_whole)
            is_whole = error_set(err, "the text at byte %zu has no index", at);
    }
    return is_whole;
}

static int compare_entries(const void *left, const void *right)
{
    const struct perf_names_entry *a = left;
    const struct perf_names_entry *b = right;

    if (a->index != b->index)
        return a->index < b->index ? -1 : 1;
    return (a->text_at > b->text_at) - (a->text_at < b->text_at);
}

bool perf_names_load(struct perf_names *names, enum perf_table table, struct bytes pairs,
                     struct error *err)
{
    struct perf_names_table *loaded = &names->tables[table];

    release_table(loaded);
    if (pairs.size > PERF_TABLE_MAX_SIZE)
        return error_set(err, "it is larger than the limit of %s",
                         quantity_size(PERF_TABLE_MAX_SIZE).string);
    loaded->texts.limit = 2 * pairs.size;

    bool is_whole = add_pairs(loaded, pairs, err);
    if (loaded->count > 0)
        qsort(loaded->entries, loaded->count, sizeof *loaded->entries, compare_entries);
    return is_whole;
}

/* Of an index that is listed twice, the later text counts. */
const char *perf_names_find(const struct perf_names *names, enum perf_table table, uint32_t index)
{
    const struct perf_names_table *searched = &names->tables[table];
    size_t low = 0;
    size_t high = searched->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (searched->entries[middle].index <= index)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || searched->entries[low - 1].index != index)
        return NULL;
    return searched->texts.data + searched->entries[low - 1].text_at;
}

const char *perf_names_name(const struct perf_names *names, uint32_t index)
{
    const char *english = perf_names_find(names, PERF_TABLE_NAMES, index);

    return english ? english : perf_names_find(names, PERF_TABLE_LOCAL_NAMES, index);
}

const char *perf_names_help(const struct perf_names *names, uint32_t index)
{
    const char *english = perf_names_find(names, PERF_TABLE_HELP, index);

    return english ? english : perf_names_find(names, PERF_TABLE_LOCAL_HELP, index);
}

struct perf_subject perf_names_subject(const struct perf_names *names, uint32_t index)
{
    const char *name = index != 0 ? perf_names_name(names, index) : "performance data";
    struct perf_subject subject;

    if (name)
        snprintf(subject.string, sizeof subject.string, "%s", name);
    else
        snprintf(subject.string, sizeof subject.string, "object %" PRIu32, index);
    return subject;
}

bool perf_names_next_index(const struct perf_names *names, struct text pattern, size_t *position,
                           uint32_t *index)
{
    const struct perf_names_table *english = &names->tables[PERF_TABLE_NAMES];
    const struct perf_names_table *local = &names->tables[PERF_TABLE_LOCAL_NAMES];

    while (*position < english->count + local->count) {
        size_t at = (*position)++;
        const struct perf_names_table *table = at < english->count ? english : local;
        struct perf_names_entry entry = table->entries[table == english ? at : at - english->count];

        if (text_matches(text_from(table->texts.data + entry.text_at), pattern)) {
            *index = entry.index;
            return true;
        }
    }
    return false;
}
