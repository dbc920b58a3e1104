#include "history/pack.h"

#include "base/array.h"
#include "base/hash.h"
#include "history/column.h"

#include <stdlib.h>

/* Reading one series costs a block, and a column is shared only within one. */
enum { BLOCK_BYTES = 32 << 10 };

#define NO_COLUMN UINT32_MAX

struct packer {
    struct pack_order order;
    size_t first_round;
    size_t round_count;
    struct sheet sheet;
    struct buffer directory;
    struct buffer column;
    uint32_t *successors; /* by member's number; 0 stands for both ends of a round */
    size_t successor_capacity;

    /* The block that is being filled. */
    size_t part;
    struct buffer block;
    uint32_t *starts; /* of its columns */
    size_t column_count;
    size_t start_capacity;
    struct map column_by_key;
    uint32_t latest[LANE_COUNT]; /* the column that each lane last referred to */
};

struct packer *packer_new(void)
{
    struct packer *packer = calloc(1, sizeof *packer);

    if (packer)
        packer->directory.limit = packer->column.limit = packer->block.limit =
            FORMAT_MAX_PART_BYTES;
    return packer;
}

void packer_free(struct packer *packer)
{
    if (!packer)
        return;
    buffer_release(&packer->directory);
    buffer_release(&packer->column);
    buffer_release(&packer->block);
    map_release(&packer->column_by_key);
    free(packer->successors);
    free(packer->starts);
    free(packer);
}

static bool put(struct packer *self, size_t part, const struct buffer *bytes, struct error *err)
{
    if (bytes->failed || self->column.failed)
        return error_no_memory(err);
    return self->order.put(self->order.context, part, buffer_text(bytes), err);
}

static void begin_block(struct packer *self, size_t part)
{
    self->part = part;
    self->column_count = 0;
    buffer_truncate(&self->block, 0);
    map_clear(&self->column_by_key);
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        self->latest[lane] = NO_COLUMN;
}

static struct text encode_column(struct packer *self, uint64_t *numbers, size_t count,
                                 bool are_real)
{
    if (!self->column.failed)
        buffer_truncate(&self->column, 0);
    column_add(&self->column, numbers, count, are_real);
    return buffer_text(&self->column);
}

static bool is_column(const struct packer *self, uint32_t index, struct text column)
{
    struct cursor cursor = {bytes_from_text(buffer_text(&self->block)), self->starts[index]};

    return !self->block.failed && text_equal(bytes_as_text(format_take_bytes(&cursor)), column);
}

/* Adds the column to the block unless it is there, and refers to it. */
static void add_lane(struct packer *self, enum lane lane, struct text column)
{
    enum { HASHED_BYTES = 64 };
    uint64_t key = hash_pair(hash_text(text_head(column, HASHED_BYTES)), column.size);
    uint32_t index = (uint32_t)self->column_count;
    uint32_t known;

    if (map_get(&self->column_by_key, key, &known) && is_column(self, known, column)) {
        index = known;
        varint_add(&self->directory,
                   index == self->latest[lane] ? REFER_TO_SAME : REFER_TO_FIRST + (uint64_t)index);
    } else if (ARRAY_RESERVE(self->starts, self->start_capacity, self->column_count + 1) &&
               map_put(&self->column_by_key, key, index)) {
        self->starts[self->column_count++] = (uint32_t)self->block.size;
        format_add_text(&self->block, column);
        varint_add(&self->directory, REFER_TO_NEW);
    } else {
        self->block.failed = true;
    }
    self->latest[lane] = index;
}

/* Those that a reader cannot do without. */
static unsigned needed_lanes(struct packer *self)
{
    struct sheet *sheet = &self->sheet;
    unsigned lanes = sheet->count < self->round_count ? 1U << LANE_ROUND : 0;

    for (size_t i = 0; i < sheet->count; i++)
        sheet->numbers[LANE_ROUND][i] -= self->first_round;
    for (unsigned lane = LANE_ROUND + 1; lane < LANE_COUNT; lane++) {
        for (size_t i = 0; sheet->lanes >> lane & ~(lanes >> lane) & 1 && i < sheet->count; i++)
            lanes |= (unsigned)(sheet->numbers[lane][i] != 0) << lane;
    }
    return lanes;
}

static struct summary summarize(const struct packer *self)
{
    const struct draft_round *rounds = self->order.draft->rounds + self->first_round;
    const struct sheet *sheet = &self->sheet;
    struct summary summary = {0};

    for (size_t i = 0; i < sheet->count; i++) {
        if (!isnan(sheet->values[i]) && !rounds[sheet->numbers[LANE_ROUND][i]].is_priming)
            summary_add(&summary, sheet->values[i]);
    }
    return summary;
}

static unsigned traits_of(const struct draft_series *series, struct summary summary)
{
    unsigned traits = 0;

    while (series->interval >> traits > 1)
        traits++;
    if (series->is_named)
        traits |= TRAIT_IS_NAMED;
    if (summary.count > 0)
        traits |= TRAIT_HAS_VALUES;
    if (summary.minimum != summary.maximum ||
        summary.sum != summary.minimum * (double)summary.count)
        traits |= TRAIT_VARIES;
    return traits;
}

static bool add_series(struct packer *self, const struct draft_series *series, struct error *err)
{
    struct buffer *directory = &self->directory;
    struct sheet *sheet = &self->sheet;
    bool is_block_full = self->block.size >= BLOCK_BYTES;

    if (is_block_full && !put(self, self->part, &self->block, err))
        return false;
    if (is_block_full)
        begin_block(self, self->part + 1);
    strand_unwind(&series->strand, self->order.is_whole, series->recipe, sheet);

    unsigned lanes = needed_lanes(self);
    struct summary summary = summarize(self);
    unsigned traits = traits_of(series, summary);
    varint_add(directory, (uint64_t)series->counter + 1);
    buffer_add_byte(directory, (char)(lanes | (is_block_full ? LANES_NEXT_BLOCK : 0)));
    buffer_add_byte(directory, (char)traits);
    if (lanes & 1U << LANE_ROUND)
        varint_add(directory, sheet->count);
    if (traits & TRAIT_HAS_VALUES) {
        varint_add(directory, sheet->count - summary.count);
        format_add_real(directory, summary.minimum);
    }
    if (traits & TRAIT_VARIES) {
        format_add_real(directory, summary.maximum);
        format_add_real(directory, summary.sum);
    }
    for (enum lane lane = 0; lane < LANE_COUNT; lane++) {
        bool are_real = lane == LANE_VALUE && counter_type_is_real(series->recipe.type);

        if (lanes >> lane & 1)
            add_lane(self, lane, encode_column(self, sheet->numbers[lane], sheet->count, are_real));
    }
    return true;
}

static bool add_member(struct packer *self, const struct draft_member *member, struct error *err)
{
    const struct instance *instance = &member->instance;
    struct buffer *directory = &self->directory;

    varint_add(directory, member->object->number);
    if (member->object->object->schema.has_instances) {
        varint_add(directory, (uint64_t)instance->number << INSTANCE_BITS | INSTANCE_IS_THERE |
                                  (instance->has_parent ? INSTANCE_HAS_PARENT : 0) |
                                  (instance->is_total ? INSTANCE_IS_TOTAL : 0));
        format_add_u64(directory, instance->identity);
        format_add_text(directory, instance->name);
        format_add_text(directory, instance->labels);
    } else {
        varint_add(directory, 0);
    }
    for (const struct draft_series *series = member->first_series; series; series = series->next) {
        if (series->strand.size > (self->order.is_whole ? 0 : series->strand.mark) &&
            !add_series(self, series, err))
            return false;
    }
    varint_add(directory, 0);
    return true;
}

/* Numbers the objects from 0, and the members that are in the chunk from 1. */
static bool pack_series(struct packer *self, struct error *err)
{
    const struct draft *draft = self->order.draft;
    uint32_t count = 0;

    for (struct draft_object *object = draft->objects; object; object = object->next)
        object->number = count++;
    varint_add(&self->directory, count);
    for (const struct draft_object *object = draft->objects; object; object = object->next)
        format_add_u64(&self->directory, object->key);

    count = 0;
    begin_block(self, PART_FIRST_BLOCK);
    for (size_t i = 0; i < draft->member_count; i++) {
        if (draft->members[i]->rounds_seen <= self->first_round)
            continue;
        draft->members[i]->number = ++count;
        if (!add_member(self, draft->members[i], err))
            return false;
    }
    return (self->block.size == 0 || put(self, self->part, &self->block, err)) &&
           put(self, PART_DIRECTORY, &self->directory, err);
}

/* Says where the round's members do not follow each other as they last did. */
static uint64_t add_changes(struct packer *self, const struct draft_round *round,
                            struct buffer *out)
{
    const struct draft *draft = self->order.draft;
    uint64_t count = 0;
    uint32_t from = 0;

    for (size_t i = 0; i <= round->member_count; i++) {
        uint32_t to = i < round->member_count
                          ? draft->members[draft->order[round->first_in_order + i]]->number
                          : 0;

        if (self->successors[from] != to) {
            self->successors[from] = to;
            varint_add(out, from);
            varint_add(out, to);
            count++;
        }
        from = to;
    }
    return count;
}

static bool pack_rounds(struct packer *self, struct error *err)
{
    const struct draft *draft = self->order.draft;
    uint64_t(*columns)[FORMAT_MAX_ROUNDS] = self->sheet.numbers;
    struct buffer *changes = &self->directory;
    struct buffer *out = &self->block;

    if (!ARRAY_RESERVE(self->successors, self->successor_capacity, draft->member_count + 1))
        return error_no_memory(err);
    for (uint32_t i = 0; i <= draft->member_count; i++)
        self->successors[i] = i + 1;
    buffer_truncate(changes, 0);
    buffer_truncate(out, 0);
    for (size_t i = 0; i < self->round_count; i++) {
        const struct draft_round *round = &draft->rounds[self->first_round + i];

        columns[ROUNDS_TIME][i] = (uint64_t)round->time_ns;
        columns[ROUNDS_DUE][i] = round->due;
        columns[ROUNDS_IS_PRIMING][i] = round->is_priming;
        columns[ROUNDS_CHANGES][i] = add_changes(self, round, changes);
    }
    varint_add(out, self->round_count);
    for (size_t i = 0; i < ROUNDS_COLUMN_COUNT; i++)
        format_add_text(out, encode_column(self, columns[i], self->round_count, false));
    buffer_add(out, buffer_text(changes));
    out->failed |= changes->failed;
    return put(self, PART_ROUNDS, out, err);
}

bool packer_pack(struct packer *packer, const struct pack_order *order, struct error *err)
{
    packer->order = *order;
    packer->first_round = order->is_whole ? 0 : order->draft->marked_rounds;
    packer->round_count = order->draft->round_count - packer->first_round;
    buffer_truncate(&packer->directory, 0);
    buffer_truncate(&packer->column, 0);
    return pack_series(packer, err) && pack_rounds(packer, err);
}
