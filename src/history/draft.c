#include "history/draft.h"

#include "base/array.h"
#include "base/hash.h"

#include <assert.h>
#include <stdlib.h>

/* What a series that has ended goes on costing, with its share of a member. */
enum { ENDED_SERIES_BYTES = 256 };

static struct draft_object *object_for(struct draft *draft, const struct batch *batch,
                                       const struct batch_birth *birth)
{
    struct draft_object *object = draft->objects;

    while (object && object->key != birth->object_key)
        object = object->next;
    draft->has_met_large_object |= birth->object.size > OBJECT_MAX_BYTES;
    if (object || !(object = malloc(sizeof *object)))
        return object;
    *object =
        (struct draft_object){draft->objects, birth->object_key,
                              object_decode(bytes_from_text(batch_text(batch, birth->object)))};
    if (object->object)
        return draft->objects = object;
    free(object);
    return NULL;
}

static struct text keep_text(char *to, struct text text)
{
    if (text.size > 0)
        memcpy(to, text.data, text.size);
    return (struct text){to, text.size};
}

static bool find_member(struct draft *draft, const struct batch *batch,
                        const struct batch_birth *birth, uint32_t *index)
{
    struct text name = batch_text(batch, birth->name);
    struct text labels = batch_text(batch, birth->labels);
    uint64_t key = hash_pair(hash_pair(birth->object_key, birth->instance.identity),
                             hash_pair(hash_text(name), hash_text(labels)));

    if (map_get(&draft->member_by_key, key, index))
        return true;

    struct draft_object *object = object_for(draft, batch, birth);
    struct draft_member *member = malloc(sizeof *member + name.size + labels.size);
    *index = (uint32_t)draft->member_count;
    if (!object || !member ||
        !array_reserve(&draft->members, &draft->member_capacity, draft->member_count + 1,
                       sizeof(struct draft_member *)) ||
        !map_put(&draft->member_by_key, key, *index)) {
        free(member);
        return false;
    }
    *member = (struct draft_member){key, object, .instance = birth->instance};
    member->instance.name = keep_text(member->texts, name);
    member->instance.labels = keep_text(member->texts + name.size, labels);
    object->member_count++;
    draft->members[draft->member_count++] = member;
    return true;
}

/* A series that comes back goes on where it was. Counters mostly come in order, so that a new one
 * needs no search. */
static struct draft_series *series_for(struct draft *draft, const struct batch *batch,
                                       const struct batch_birth *birth)
{
    uint32_t index;

    if (!find_member(draft, batch, birth, &index))
        return NULL;

    struct draft_member *member = draft->members[index];
    struct draft_series **link = &member->first_series;
    if (member->last_series && member->last_series->counter < birth->counter)
        link = &member->last_series->next;
    for (; *link && (*link)->counter <= birth->counter; link = &(*link)->next) {
        if ((*link)->counter == birth->counter && (*link)->interval == birth->interval &&
            (*link)->is_named == birth->is_named)
            return *link;
    }

    struct draft_series *series = malloc(sizeof *series);
    if (!series)
        return NULL;
    *series = (struct draft_series){.recipe = member->object->object->recipes[birth->counter],
                                    .member = index,
                                    .counter = birth->counter,
                                    .interval = birth->interval,
                                    .is_named = birth->is_named,
                                    .next = *link};
    if (!series->next)
        member->last_series = series;
    draft->series_count++;
    return *link = series;
}

static void give_slot(struct draft *draft, size_t slot, struct draft_series *series)
{
    if (!array_reserve(&draft->by_slot, &draft->slot_capacity, slot + 1,
                       sizeof(struct draft_series *)))
        return;
    if (series)
        series->holders++;
    if (draft->by_slot[slot] && --draft->by_slot[slot]->holders == 0)
        draft->growth += ENDED_SERIES_BYTES;
    draft->by_slot[slot] = series;
}

static bool add_sample(struct draft *draft, struct draft_series *series,
                       const struct batch_sample *sample)
{
    struct strand *strand = &series->strand;
    bool has_second = series->recipe.has_second;
    const struct point *before = strand->size > 0 ? &strand->last : NULL;
    uint32_t former_size = strand->size;
    struct point point = {{
        [LANE_ROUND] = draft->round_count,
        [LANE_VALUE] = sample->value,
        [LANE_SECOND] = has_second ? sample->second : 0,
        [LANE_ITEMS] = sample->items,
        [LANE_VALUE_CARRY] = sample->totals.value - sample->value,
        [LANE_SECOND_CARRY] = has_second ? sample->totals.second - sample->second : 0,
    }};

    /* Logs that overlap can give one series twice. The first stands for both. */
    if (before && before->lanes[LANE_ROUND] == draft->round_count)
        return true;
    point_set_value(&point, before, series->recipe, sample->cooked);

    bool is_added = strand_add(strand, &point, counter_type_is_real(series->recipe.type));
    draft->growth += strand->size - former_size;
    return is_added;
}

static bool note_member(struct draft *draft, uint32_t index)
{
    struct draft_member *member = draft->members[index];

    if (member->rounds_seen > draft->round_count)
        return true;
    if (!ARRAY_RESERVE(draft->order, draft->order_capacity, draft->order_count + 1))
        return false;
    member->rounds_seen = (uint32_t)draft->round_count + 1;
    draft->order[draft->order_count++] = index;
    return true;
}

static void end_round(struct draft *draft, struct draft_round round)
{
    const struct draft_round *before =
        &draft->rounds[draft->round_count - (draft->round_count > 0)];
    size_t size = round.member_count * sizeof *draft->order;

    if (draft->round_count > 0 && size > 0 && before->member_count == round.member_count &&
        memcmp(draft->order + before->first_in_order, draft->order + round.first_in_order, size) ==
            0) {
        draft->order_count = round.first_in_order;
        round.first_in_order = before->first_in_order;
    } else {
        draft->growth += size;
    }
    draft->rounds[draft->round_count++] = round;
}

size_t draft_add(struct draft *draft, const struct batch *batch, const struct batch_round *round)
{
    size_t next_birth = round->first_birth;
    size_t first_in_order = draft->order_count;
    uint32_t member = UINT32_MAX;
    size_t kept = 0;

    assert(draft->round_count < DRAFT_MAX_ROUNDS);
    for (size_t i = 0; i < round->sample_count; i++) {
        const struct batch_sample *sample = &batch->samples[round->first_sample + i];

        if (sample->is_first)
            give_slot(draft, sample->slot, series_for(draft, batch, &batch->births[next_birth++]));

        struct draft_series *series =
            sample->slot < draft->slot_capacity ? draft->by_slot[sample->slot] : NULL;
        if (!series || (series->member != member && !note_member(draft, series->member)))
            continue;
        member = series->member;
        kept += add_sample(draft, series, sample);
    }
    end_round(draft, (struct draft_round){round->time_ns, round->due, round->is_priming,
                                          first_in_order, draft->order_count - first_in_order});
    return kept;
}

void draft_mark(struct draft *draft)
{
    for (size_t i = 0; i < draft->member_count; i++) {
        for (struct draft_series *series = draft->members[i]->first_series; series;
             series = series->next)
            series->strand.mark = series->strand.size;
    }
    draft->marked_rounds = draft->round_count;
}

/* Empties its series, and drops those that no slot holds. */
static void restart_member(struct draft *draft, struct draft_member *member, uint32_t index)
{
    member->rounds_seen = 0;
    member->last_series = NULL;
    for (struct draft_series **link = &member->first_series; *link;) {
        struct draft_series *series = *link;

        strand_clear(&series->strand);
        if (series->holders > 0) {
            series->member = index;
            member->last_series = series;
            link = &series->next;
        } else {
            *link = series->next;
            draft->series_count--;
            free(series);
        }
    }
}

static void drop_unused_objects(struct draft *draft)
{
    for (struct draft_object **link = &draft->objects; *link;) {
        struct draft_object *object = *link;

        if (object->member_count > 0) {
            link = &object->next;
        } else {
            *link = object->next;
            object_free(object->object);
            free(object);
        }
    }
}

void draft_restart(struct draft *draft)
{
    uint32_t kept = 0;

    for (size_t i = 0; i < draft->member_count; i++) {
        struct draft_member *member = draft->members[i];

        restart_member(draft, member, kept);
        if (member->first_series) {
            map_put(&draft->member_by_key, member->key, kept);
            draft->members[kept++] = member;
        } else {
            map_remove(&draft->member_by_key, member->key);
            member->object->member_count--;
            free(member);
        }
    }
    draft->member_count = kept;
    drop_unused_objects(draft);
    draft->round_count = 0;
    draft->marked_rounds = 0;
    draft->order_count = 0;
    draft->growth = 0;
}

void draft_release(struct draft *draft)
{
    for (size_t slot = 0; slot < draft->slot_capacity; slot++)
        give_slot(draft, slot, NULL);
    draft_restart(draft);
    map_release(&draft->member_by_key);
    free(draft->by_slot);
    free(draft->members);
    free(draft->order);
}
