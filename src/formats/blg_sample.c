#include "formats/blg_sample.h"

#include "base/array.h"
#include "base/calendar.h"
#include "formats/perf_namer.h"

#include <stdlib.h>

enum { MARK = 0x4C42, ITEM_HEADER_SIZE = 8 };
/* A single counter is a PDH_RAW_COUNTER. */
enum { SINGLE_VALUE_AT = 16, SINGLE_SECOND_AT = 24, SINGLE_ITEMS_AT = 32, SINGLE_SIZE = 36 };
enum { LIST_COUNT_AT = 4, LIST_STATUS_AT = 12, LIST_ENTRIES_AT = 24, LIST_ENTRY_SIZE = 24 };
enum { STATUS_NEW_DATA = 1 }; /* the highest that has a value */

void blg_sample_release(struct blg_sample *sample)
{
    free(sample->items);
    columns_release(&sample->columns);
    perf_rows_release(&sample->rows);
    buffer_release(&sample->name);
    *sample = (struct blg_sample){0};
}

/* --- Items ---------------------------------------------------------------------------------- */

static struct cell single_cell(struct bytes body)
{
    const struct cursor fields = {.bytes = body};

    if (body.size < SINGLE_SIZE || cursor_u32_at(&fields, 0) > STATUS_NEW_DATA)
        return (struct cell){0};
    return (struct cell){cursor_u64_at(&fields, SINGLE_VALUE_AT),
                         cursor_u64_at(&fields, SINGLE_SECOND_AT),
                         cursor_u32_at(&fields, SINGLE_ITEMS_AT), true};
}

/* None where the list only tells of a failure. */
static struct cursor list_entries(struct bytes body)
{
    struct cursor list = {.bytes = body};
    uint64_t size = (uint64_t)cursor_u32_at(&list, LIST_COUNT_AT) * LIST_ENTRY_SIZE;

    if (size == 0 || cursor_u32_at(&list, LIST_STATUS_AT) > STATUS_NEW_DATA)
        return (struct cursor){0};
    cursor_skip(&list, LIST_ENTRIES_AT);
    return cursor_part(&list, size <= body.size ? (size_t)size : SIZE_MAX);
}

static bool next_entry(struct cursor *entries, uint32_t *name_at, struct cell *cell)
{
    if (cursor_left(entries) == 0)
        return false;
    *name_at = cursor_u32(entries);
    cell->items = cursor_u32(entries);
    cell->value = cursor_u64(entries);
    cell->second = cursor_u64(entries);
    cell->is_present = true;
    return true;
}

static struct cell only_cell(struct blg_item item)
{
    struct cursor entries =
        list_entries(item.kind == BLG_ITEM_LIST ? item.body : (struct bytes){0});
    struct cell cell = item.kind == BLG_ITEM_SINGLE ? single_cell(item.body) : (struct cell){0};
    uint32_t name_at;

    next_entry(&entries, &name_at, &cell);
    return cell;
}

static bool is_whole_list(struct bytes body)
{
    struct cursor entries = list_entries(body);
    uint32_t name_at;
    struct cell cell;

    while (next_entry(&entries, &name_at, &cell)) {
        if (name_at >= body.size)
            return false;
    }
    return !entries.failed;
}

/* A sample starts as its items do. */
static bool take_item(struct cursor *cursor, struct blg_item *item)
{
    bool has_mark = cursor_u16(cursor) == MARK;

    cursor_skip(cursor, 1);
    item->kind = cursor_u8(cursor);

    uint32_t size = cursor_u32(cursor);
    if (!has_mark || size < ITEM_HEADER_SIZE)
        return false;
    item->body = cursor_take(cursor, size - ITEM_HEADER_SIZE);
    return !cursor->failed;
}

bool blg_sample_open(struct blg_sample *sample, const struct blg_layout *layout,
                     struct bytes message, struct error *err)
{
    struct blg_item whole;

    if (!take_item(&(struct cursor){.bytes = message}, &whole))
        return error_set(err, "its header is damaged");
    if (!ARRAY_RESERVE(sample->items, sample->item_capacity, layout->path_count))
        return error_no_memory(err);

    struct cursor items = {.bytes = whole.body};
    for (size_t i = 0; i < layout->path_count; i++) {
        struct blg_item *item = &sample->items[i];

        if (!take_item(&items, item) || (item->kind == BLG_ITEM_LIST && !is_whole_list(item->body)))
            return error_set(err, "item %zu of %zu is damaged", i + 1, layout->path_count);
    }
    /* With other definitions than its own, values would get the wrong names. */
    return !take_item(&items, &whole) ||
           error_set(err, "it has more items than the %zu that are defined", layout->path_count);
}

bool blg_item_clock(struct blg_item item, const struct blg_path *path, int64_t *time_ns)
{
    enum { TYPE_CLOCK = 0x300000, TYPE_CLOCK_100NS = 0x100000 };
    struct perf_block block;
    struct error ignored;

    if (item.kind == BLG_ITEM_BLOCK)
        return perf_block_open(&block, item.body, &ignored) &&
               calendar_from_filetime(block.time_100ns, time_ns);
    return path->type && (path->type->code & TYPE_CLOCK) == TYPE_CLOCK_100NS &&
           calendar_from_filetime(only_cell(item).second, time_ns);
}

/* --- Frames --------------------------------------------------------------------------------- */

static void add_list(struct blg_sample *sample, struct bytes body)
{
    struct cursor entries = list_entries(body);
    uint32_t name_at;
    struct cell cell;

    sample->name.limit = (size_t)2 * PERF_STRING_MAX_SIZE;
    while (next_entry(&entries, &name_at, &cell)) {
        buffer_truncate(&sample->name, 0);
        perf_string_add(&sample->name, (struct perf_string){bytes_skip(body, name_at)});
        columns_add(&sample->columns, buffer_text(&sample->name), cell);
    }
}

void blg_sample_fill(struct blg_sample *sample, const struct blg_layout *layout,
                     const struct blg_object *object, struct reading *reading)
{
    const struct schema *schema = object->schema;
    struct frame *frame = reading_frame(reading, schema);

    if (!frame)
        return;
    columns_reset(&sample->columns, schema->counter_count);
    for (uint32_t at = object->first; at != BLG_NO_PATH; at = layout->paths[at].next) {
        const struct blg_path *path = &layout->paths[at];
        struct blg_item item = sample->items[at];

        columns_begin(&sample->columns, path->column);
        if (!schema->has_instances)
            frame_set_cell(frame, 0, path->column, only_cell(item));
        else if (item.kind == BLG_ITEM_LIST)
            add_list(sample, item.body);
        else if (item.kind == BLG_ITEM_SINGLE)
            columns_put(&sample->columns, path->instance, path->number, single_cell(item.body));
    }
    if (schema->has_instances)
        columns_fill(&sample->columns, &sample->rows, frame);
}
