#include "sources/logs/etl_file.h"

#include "base/array.h"
#include "base/map.h"
#include "formats/blg.h"
#include "sources/logs/etl_chain.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_LANES = 4096, MAX_HELD_BYTES = 1 << 30 };

/* Buffers that are in order already: one processor's, up to where the file wraps or starts anew.
 * The file's order is a merge of its lanes. */
struct lane {
    uint64_t offset, end; /* its unread buffers lie between these, among others */
    uint16_t processor;
    uint64_t sequence; /* of the last buffer that was seen */
    struct etl_clock clock;

    struct etl_link link;
    struct buffer content;
    struct cursor records;
    bool is_cut;
    struct etl_entry entry;
    uint64_t rank; /* of that entry; the lowest comes next */
};

struct etl_file {
    struct etl_header header;
    enum etl_order order;
    struct etl_chain chain;
    bool is_one_pass; /* then its only lane follows the chain's walk */
    bool is_surveyed;
    struct map lane_of_processor;
    struct lane *lanes;
    size_t lane_count, lane_capacity;
    /* The lanes that have an entry, lowest rank first. The others have yet to start, or are over.
     */
    struct lane **heap;
    size_t heap_count;
    size_t started_count;
    bool is_top_used;
};

/* --- Opening -------------------------------------------------------------------------------- */

static bool has_counter_records(struct bytes head)
{
    for (size_t at = 0; at < head.size; at += 8) {
        struct cursor cursor = {head, at};

        if (guid_equal(guid_take(&cursor), blg_provider))
            return true;
    }
    return false;
}

/* The first records tell. Where they are missing or compressed, the name it was written under does.
 */
enum etl_content etl_file_content(struct input *input)
{
    enum { LOOK_AHEAD = 4 << 10 };
    struct etl_header header;
    struct error ignored;

    if (!etl_is_at(input_peek(input, ETL_START_SIZE)))
        return ETL_NOT_ETL;
    if (!etl_header_read(input_peek(input, ETL_HEAD_SIZE), &header, &ignored) ||
        header.clock.frequency != 0)
        return ETL_TRACE;

    size_t extension_at = header.file_name.size < 8 ? 0 : header.file_name.size - 8;
    if (text_alike(bytes_as_text(bytes_skip(header.file_name, extension_at)),
                   TEXT_OF(".\0b\0l\0g\0")) ||
        has_counter_records(input_peek(input, (size_t)2 * header.buffer_size + LOOK_AHEAD)))
        return ETL_COUNTER_LOG;
    return ETL_TRACE;
}

static bool prepare(struct etl_file *file, struct input *input, struct error *err)
{
    if (!etl_header_read(input_peek(input, ETL_HEAD_SIZE), &file->header, err))
        return input_check(input, err) && error_wrap(err, "cannot read %s", input_name(input));
    file->header.file_name = (struct bytes){0};
    file->chain = (struct etl_chain){input, file->header};
    file->is_one_pass = file->order == ETL_AS_WRITTEN && !file->header.is_circular;
    if (!(file->heap = calloc(MAX_LANES, sizeof(struct lane *))) ||
        !ARRAY_RESERVE(file->lanes, file->lane_capacity, 1))
        return error_no_memory(err);
    file->is_surveyed = file->is_one_pass;
    file->lane_count = file->is_one_pass ? 1 : 0;
    return file->is_one_pass || input_allow_seeking(input, err);
}

struct etl_file *etl_file_open(struct input *input, enum etl_order order, struct error *err)
{
    struct etl_file *file = calloc(1, sizeof *file);

    if (!file) {
        error_no_memory(err);
        return NULL;
    }
    file->order = order;
    if (prepare(file, input, err))
        return file;
    etl_file_close(file);
    return NULL;
}

void etl_file_close(struct etl_file *file)
{
    if (!file)
        return;
    for (size_t i = 0; i < file->lane_count; i++)
        buffer_release(&file->lanes[i].content);
    etl_chain_release(&file->chain);
    map_release(&file->lane_of_processor);
    free(file->lanes);
    free((void *)file->heap);
    free(file);
}

const struct etl_header *etl_file_header(const struct etl_file *file)
{
    return &file->header;
}

/* --- Finding the lanes ---------------------------------------------------------------------- */

static bool assign_lane(struct etl_file *file, const struct etl_link *link, struct error *err)
{
    size_t count = file->lane_count;
    bool has_room = count < MAX_LANES && count < MAX_HELD_BYTES / file->chain.header.buffer_size;
    uint32_t index;

    if (link->buffer.starts_log && has_room)
        map_clear(&file->lane_of_processor);

    bool has_lane = map_get(&file->lane_of_processor, link->buffer.processor, &index);
    if (!has_lane && !has_room)
        return error_set(err,
                         "the buffer at byte %" PRIu64 " is skipped: more than the limit of %zu "
                         "processors",
                         link->offset, count);
    if (!has_lane || (has_room && link->buffer.sequence < file->lanes[index].sequence)) {
        index = (uint32_t)count;
        if (!ARRAY_RESERVE(file->lanes, file->lane_capacity, count + 1) ||
            !map_put(&file->lane_of_processor, link->buffer.processor, index))
            return error_no_memory(err);
        file->lanes[file->lane_count++] = (struct lane){
            link->offset, .processor = link->buffer.processor, .clock = file->chain.header.clock};
    }
    file->lanes[index].sequence = link->buffer.sequence;
    file->lanes[index].end = link->offset + link->buffer.size;
    return true;
}

/* False for damage, and then it goes on when it is called again. */
static bool survey(struct etl_file *file, struct error *err)
{
    struct etl_link link;
    enum etl_step step;

    while ((step = etl_chain_next(&file->chain, &link, err)) == ETL_STEP_RECORD) {
        if (!assign_lane(file, &link, err))
            return false;
    }
    file->is_surveyed = step == ETL_STEP_END;
    return file->is_surveyed;
}

/* --- Reading a lane ------------------------------------------------------------------------- */

static enum etl_step find_buffer(struct etl_file *file, struct lane *lane, struct error *err)
{
    if (file->is_one_pass) {
        enum etl_step step = etl_chain_next(&file->chain, &lane->link, err);

        lane->clock = file->chain.header.clock;
        return step;
    }
    while (lane->offset < lane->end && etl_chain_find(&file->chain, lane->offset, &lane->link)) {
        lane->offset = lane->link.offset + lane->link.buffer.size;
        if (lane->link.buffer.processor == lane->processor)
            return ETL_STEP_RECORD;
    }
    return ETL_STEP_END;
}

static enum etl_step take_entry(const struct etl_file *file, struct lane *lane, struct error *err)
{
    struct etl_entry *entry = &lane->entry;
    const struct etl_link *link = &lane->link;

    entry->offset = link->offset;
    if (!link->buffer.is_compressed)
        entry->offset += ETL_BUFFER_HEADER_SIZE + lane->records.at;

    enum etl_step step = etl_next_record(&lane->records, &entry->record);
    if (step != ETL_STEP_RECORD) {
        lane->records = (struct cursor){0};
        if (step == ETL_STEP_END || lane->is_cut)
            return ETL_STEP_END;
        error_format(err,
                     "damaged at byte %" PRIu64 ": no whole record starts there; the rest of "
                     "its buffer is skipped",
                     entry->offset);
        return step;
    }
    /* A message without a time keeps that of the record before it. */
    if ((entry->record.kind != ETL_MESSAGE || entry->record.ticks != 0 || entry->time_ns == 0) &&
        !etl_clock_time(&lane->clock,
                        entry->record.ticks ? entry->record.ticks : lane->clock.start_ticks,
                        &entry->time_ns)) {
        error_format(err, "damaged at byte %" PRIu64 ": a record has an impossible time",
                     entry->offset);
        return ETL_STEP_DAMAGED;
    }
    lane->rank = file->order == ETL_BY_TIME ? (uint64_t)entry->time_ns : link->buffer.sequence;
    return step;
}

static enum etl_step advance(struct etl_file *file, struct lane *lane, struct error *err)
{
    enum etl_step step;

    while ((step = take_entry(file, lane, err)) == ETL_STEP_END) {
        if ((step = find_buffer(file, lane, err)) != ETL_STEP_RECORD)
            break;
        lane->is_cut = !etl_chain_load(&file->chain, &lane->link, &lane->content, err);
        lane->records = (struct cursor){bytes_from_text(buffer_text(&lane->content))};
        if (lane->is_cut)
            return ETL_STEP_DAMAGED;
    }
    if (step == ETL_STEP_END)
        buffer_release(&lane->content);
    return step;
}

/* --- Merging -------------------------------------------------------------------------------- */

static bool comes_before(const struct lane *a, const struct lane *b)
{
    return a->rank != b->rank ? a->rank < b->rank : a < b;
}

static void heap_add(struct etl_file *file, struct lane *lane)
{
    size_t at = file->heap_count++;

    for (; at > 0 && comes_before(lane, file->heap[(at - 1) / 2]); at = (at - 1) / 2)
        file->heap[at] = file->heap[(at - 1) / 2];
    file->heap[at] = lane;
}

static void heap_replace_top(struct etl_file *file, struct lane *lane)
{
    size_t at = 0;

    for (size_t child = 1; child < file->heap_count; at = child, child = 2 * at + 1) {
        if (child + 1 < file->heap_count && comes_before(file->heap[child + 1], file->heap[child]))
            child++;
        if (!comes_before(file->heap[child], lane))
            break;
        file->heap[at] = file->heap[child];
    }
    file->heap[at] = lane;
}

/* Gives every lane that is not over an entry. False for damage, as survey is. */
static bool fill_heap(struct etl_file *file, struct error *err)
{
    for (; file->started_count < file->lane_count; file->started_count++) {
        struct lane *lane = &file->lanes[file->started_count];
        enum etl_step step = advance(file, lane, err);

        if (step == ETL_STEP_DAMAGED)
            return false;
        if (step == ETL_STEP_RECORD)
            heap_add(file, lane);
    }
    if (file->is_top_used) {
        enum etl_step step = advance(file, file->heap[0], err);

        if (step == ETL_STEP_DAMAGED)
            return false;
        heap_replace_top(file, file->heap[step == ETL_STEP_END ? --file->heap_count : 0]);
        file->is_top_used = false;
    }
    return true;
}

enum etl_step etl_file_next(struct etl_file *file, const struct etl_entry **entry,
                            struct error *err)
{
    if ((!file->is_surveyed && !survey(file, err)) || !fill_heap(file, err))
        return ETL_STEP_DAMAGED;
    if (file->heap_count == 0)
        return ETL_STEP_END;
    file->is_top_used = true;
    *entry = &file->heap[0]->entry;
    return ETL_STEP_RECORD;
}
