#include "model/frame.h"

#include "base/array.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/utf8.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { LABEL_ROOM = 1 << 20 }; /* past the limit, so that the last row has all its labels */

/* Its name and then its labels lie in frame.texts. A label is a key and a value, each ended by
 * NUL. */
struct frame_row {
    uint64_t identity;
    uint32_t text_at;
    uint32_t name_size;
    uint32_t labels_size;
    uint32_t number;
    bool has_parent;
    bool is_total;
};

static bool reserve_row(struct frame *frame)
{
    size_t count = frame->row_count + 1;

    return count <= FRAME_MAX_ROWS && frame->texts.size <= FRAME_MAX_TEXT_BYTES &&
           ARRAY_RESERVE(frame->rows, frame->row_capacity, count) &&
           ARRAY_RESERVE(frame->cells, frame->cell_capacity,
                         count * frame->schema->counter_count + 1);
}

static size_t push_row(struct frame *frame, struct frame_row row)
{
    size_t width = frame->schema->counter_count;

    memset(frame->cells + frame->row_count * width, 0, width * sizeof *frame->cells);
    frame->rows[frame->row_count] = row;
    return frame->row_count++;
}

struct frame *frame_new(const struct schema *schema)
{
    struct frame *frame = calloc(1, sizeof *frame);

    if (!frame)
        return NULL;
    frame->schema = schema;
    frame->texts.limit = FRAME_MAX_TEXT_BYTES + LABEL_ROOM;
    if (!reserve_row(frame)) {
        frame_free(frame);
        return NULL;
    }
    frame_reset(frame, "", 0);
    return frame;
}

void frame_free(struct frame *frame)
{
    if (!frame)
        return;
    free(frame->rows);
    free(frame->cells);
    free(frame->cooked);
    buffer_release(&frame->texts);
    map_release(&frame->names);
    free(frame);
}

void frame_reset(struct frame *frame, const char *host, int64_t time_ns)
{
    frame->host = host;
    frame->time_ns = time_ns;
    frame->clock = 0;
    frame->row_count = 0;
    frame->dropped_rows = 0;
    buffer_truncate(&frame->texts, 0);
    map_clear(&frame->names);
    frame->lists_numbered_names = false;
    if (!frame->schema->has_instances)
        push_row(frame, (struct frame_row){0});
}

/* Adds any bytes as valid UTF-8 without NUL. */
static void add_text(struct buffer *texts, struct text text)
{
    size_t plain = 0;

    text = text_head(text, FRAME_MAX_NAME);

    char *room = buffer_reserve(texts, text.size);
    if (!room)
        return;
    for (; plain < text.size && (signed char)text.data[plain] > 0; plain++)
        room[plain] = text.data[plain];
    texts->size += plain;
    for (text = text_skip(text, plain); text.size > 0;) {
        uint32_t character = utf8_next(&text);

        buffer_add_character(texts, character ? character : UTF8_REPLACEMENT);
    }
}

static struct text text_since(const struct frame *frame, size_t at)
{
    return text_skip(buffer_text(&frame->texts), at);
}

/* A numbered name can clash only with an instance that is really called `java#1`, or with another
 * false `_Total`. Both are rare, so frame.names lacks the numbered names until one is met. */
static bool list_numbered_names(struct frame *frame)
{
    for (size_t i = 0; i < frame->row_count && !frame->lists_numbered_names; i++) {
        if (frame->rows[i].number > 0 &&
            !map_put(&frame->names, hash_text_lower(frame_instance(frame, i).name), 0))
            return false;
    }
    frame->lists_numbered_names = true;
    return true;
}

/* Makes the name at the end of frame.texts unique. */
static bool give_number(struct frame *frame, struct frame_row *row)
{
    struct text name = text_since(frame, row->text_at);
    bool is_false_total =
        !row->is_total && name.size == sizeof "_Total" - 1 && text_alike(name, TEXT_OF("_Total"));
    uint64_t plain = hash_text_lower(name);
    size_t plain_end = frame->texts.size;
    uint64_t numbered;

    if ((is_false_total || text_find(name, '#') < name.size) && !list_numbered_names(frame))
        return false;

    bool is_taken = map_get(&frame->names, plain, &row->number);
    if (!is_taken && !is_false_total)
        return map_put(&frame->names, plain, 0);
    do {
        buffer_truncate(&frame->texts, plain_end);
        buffer_add_byte(&frame->texts, '#');
        number_add_u64(&frame->texts, ++row->number);
        if (frame->texts.failed)
            return false;
        if (!frame->lists_numbered_names)
            return map_put(&frame->names, plain, row->number);
        numbered = hash_text_lower(text_since(frame, row->text_at));
    } while (map_get(&frame->names, numbered, NULL));
    /* Until the total itself is added, its name must stay free. */
    return map_put(&frame->names, numbered, 0) &&
           (!is_taken || map_put(&frame->names, plain, row->number));
}

size_t frame_add_row(struct frame *frame, struct instance_key key)
{
    assert(frame->schema->has_instances);
    struct frame_row row = {.text_at = (uint32_t)frame->texts.size,
                            .has_parent = key.parent.size > 0,
                            .is_total = key.is_total};

    if (row.has_parent) {
        add_text(&frame->texts, key.parent);
        buffer_add_byte(&frame->texts, '/');
    }
    add_text(&frame->texts, key.name);
    if (frame->texts.failed || !reserve_row(frame) || !give_number(frame, &row)) {
        buffer_truncate(&frame->texts, row.text_at);
        frame->dropped_rows++;
        return FRAME_NO_ROW;
    }

    struct text name = text_since(frame, row.text_at);
    row.name_size = (uint32_t)name.size;
    row.identity = key.identity ? key.identity : hash_text(name);
    return push_row(frame, row);
}

size_t frame_restore_row(struct frame *frame, struct instance instance)
{
    size_t start = frame->texts.size;
    size_t cell_count = (frame->row_count + 1) * frame->schema->counter_count;

    buffer_add(&frame->texts, instance.name);
    buffer_add(&frame->texts, instance.labels);
    if (frame->texts.failed || !reserve_row(frame) ||
        !ARRAY_RESERVE(frame->cooked, frame->cooked_capacity, cell_count + 1)) {
        buffer_truncate(&frame->texts, start);
        frame->dropped_rows++;
        return FRAME_NO_ROW;
    }
    if (!frame->schema->has_instances)
        return 0;
    return push_row(frame,
                    (struct frame_row){instance.identity, (uint32_t)start,
                                       (uint32_t)instance.name.size, (uint32_t)instance.labels.size,
                                       instance.number, instance.has_parent, instance.is_total});
}

struct cooked *frame_cooked(const struct frame *frame, size_t row)
{
    if (!frame->cooked || row == FRAME_NO_ROW)
        return NULL;
    return frame->cooked + row * frame->schema->counter_count;
}

void frame_add_label(struct frame *frame, size_t row, const char *key, struct text value)
{
    size_t start = frame->texts.size;

    if (row == FRAME_NO_ROW || value.size == 0)
        return;
    assert(row + 1 == frame->row_count);
    add_text(&frame->texts, text_from(key));
    buffer_add_byte(&frame->texts, '\0');
    add_text(&frame->texts, value);
    buffer_add_byte(&frame->texts, '\0');
    if (frame->texts.failed)
        buffer_truncate(&frame->texts, start);
    frame->rows[row].labels_size += (uint32_t)(frame->texts.size - start);
}

void frame_set_identity(struct frame *frame, size_t row, uint64_t identity)
{
    if (row == FRAME_NO_ROW)
        return;
    assert(row < frame->row_count);
    frame->rows[row].identity = identity;
}

struct cell *frame_edit_cells(struct frame *frame, size_t row)
{
    if (row == FRAME_NO_ROW)
        return NULL;
    assert(row < frame->row_count);
    return frame->cells + row * frame->schema->counter_count;
}

void frame_set_cell(struct frame *frame, size_t row, size_t counter, struct cell cell)
{
    if (row == FRAME_NO_ROW)
        return;
    assert(row < frame->row_count && counter < frame->schema->counter_count);
    frame->cells[row * frame->schema->counter_count + counter] = cell;
}

void frame_set_pair(struct frame *frame, size_t row, size_t counter, uint64_t value,
                    uint64_t second)
{
    frame_set_cell(frame, row, counter,
                   (struct cell){.value = value, .second = second, .is_present = true});
}

void frame_set(struct frame *frame, size_t row, size_t counter, uint64_t value)
{
    frame_set_pair(frame, row, counter, value, frame->clock);
}

void frame_set_real(struct frame *frame, size_t row, size_t counter, double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    frame_set(frame, row, counter, bits);
}

struct instance frame_instance(const struct frame *frame, size_t row)
{
    assert(row < frame->row_count);
    const struct frame_row *stored = &frame->rows[row];
    struct text texts = text_since(frame, stored->text_at);

    return (struct instance){
        .identity = stored->identity,
        .name = text_head(texts, stored->name_size),
        .labels = text_head(text_skip(texts, stored->name_size), stored->labels_size),
        .number = stored->number,
        .has_parent = stored->has_parent,
        .is_total = stored->is_total,
    };
}

const struct cell *frame_cells(const struct frame *frame, size_t row)
{
    assert(row < frame->row_count);
    return frame->cells + row * frame->schema->counter_count;
}

bool instance_next_label(struct text *labels, struct text *key, struct text *value)
{
    return text_next_part(labels, '\0', key) && text_next_part(labels, '\0', value);
}

double cell_real(struct cell cell)
{
    double value;

    memcpy(&value, &cell.value, sizeof value);
    return value;
}
