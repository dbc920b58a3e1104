#include "sources/apps/app_object.h"

#include "base/array.h"
#include "base/hash.h"
#include "model/total.h"
#include "sources/apps/shown.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where one declared counter goes in the frame. */
struct place {
    uint32_t columns[KIND_MAX_SHOWN];
    size_t count;
    struct shown_memory memory;
};

struct member {
    struct app_object *object;
    const struct copy *copy;
    const char *owner;
    bool is_shown; /* it has been, so it keeps its place before all later ones */
    struct place places[];
};

/* A schema, which must outlast its use. */
struct edition {
    struct edition *former;
    struct schema schema;
    struct counter_def counters[];
};

struct app_object {
    char *name;
    /* Only added to. One name can be here twice, if tables disagree on its type. */
    struct counter_def *columns;
    size_t column_count;
    size_t column_capacity;
    struct map by_key;

    struct edition *edition; /* the latest; it lacks the columns that came since it was shown */
    struct total *total;
    uint64_t shown_ns;  /* when the read began that last had a frame */
    struct map totaled; /* scratch: names that have a cell in `_Total` */

    struct member **members;
    size_t member_count;
    size_t member_capacity;
};

struct app_object *app_object_new(const char *name)
{
    struct app_object *object = calloc(1, sizeof *object);

    if (object && (object->name = text_duplicate(text_from(name))))
        return object;
    free(object);
    return NULL;
}

void app_object_free(struct app_object *object)
{
    if (!object)
        return;
    total_free(object->total);
    for (struct edition *former; object->edition; object->edition = former) {
        former = object->edition->former;
        free(object->edition);
    }
    for (size_t i = 0; i < object->column_count; i++) {
        free((char *)object->columns[i].name);
        free((char *)object->columns[i].help);
    }
    map_release(&object->totaled);
    map_release(&object->by_key);
    free(object->members);
    free(object->columns);
    free(object->name);
    free(object);
}

/* --- Members -------------------------------------------------------------------------------- */

static uint64_t key_of(const struct counter_def *counter)
{
    return hash_pair(hash_text_lower(text_from(counter->name)),
                     (uint64_t)counter->is_running_total << 32 | counter->type);
}

static size_t count_new_columns(const struct app_object *object,
                                const struct declaration *declaration)
{
    struct shown shown[KIND_MAX_SHOWN];
    size_t count = 0;

    for (size_t c = 0; c < declaration->count; c++) {
        for (size_t i = shown_expand(&declaration->counters[c], shown); i-- > 0;)
            count += !map_get(&object->by_key, key_of(&shown[i].def), NULL);
    }
    return count;
}

static bool pay(struct allowance *allowance, size_t counters, struct error *err)
{
    if (counters > allowance->counters)
        return error_set(err, "its owner has brought the limit of %d counters since tacho started",
                         APP_MAX_COUNTERS);
    if (counters > 0 && allowance->schemas == 0)
        return error_set(err, "its owner has brought the limit of %d tables since tacho started",
                         APP_MAX_SCHEMAS);
    allowance->counters -= counters;
    allowance->schemas -= counters > 0;
    return true;
}

/* Adds it if it is new. False when out of memory. */
static bool find_column(struct app_object *object, struct counter_def counter, uint32_t *column)
{
    if (map_get(&object->by_key, key_of(&counter), column))
        return true;

    char *name = text_duplicate(text_from(counter.name));
    char *help = text_duplicate(text_from(counter.help));
    *column = (uint32_t)object->column_count;
    if (!name || !help || !ARRAY_RESERVE(object->columns, object->column_capacity, *column + 1) ||
        !map_put(&object->by_key, key_of(&counter), *column)) {
        free(name);
        free(help);
        return false;
    }
    counter.name = name;
    counter.help = help;
    object->columns[object->column_count++] = counter;
    return true;
}

static bool find_places(struct app_object *object, const struct declaration *declaration,
                        struct place *places)
{
    struct shown shown[KIND_MAX_SHOWN];

    for (size_t c = 0; c < declaration->count; c++) {
        places[c] = (struct place){.count = shown_expand(&declaration->counters[c], shown)};
        for (size_t i = 0; i < places[c].count; i++) {
            if (!find_column(object, shown[i].def, &places[c].columns[i]))
                return false;
        }
    }
    return true;
}

/* The order gives namesakes their `#number`. A segment can claim any age, so that counts only among
 * those that are found together. */
static void insert(struct app_object *object, struct member *member)
{
    struct member **members = object->members;
    size_t at = object->member_count++;

    for (; at > 0 && !members[at - 1]->is_shown &&
           members[at - 1]->copy->header.opened_ns > member->copy->header.opened_ns;
         at--)
        members[at] = members[at - 1];
    members[at] = member;
}

struct member *app_object_join(struct app_object *object, const struct copy *copy,
                               const char *owner, struct allowance *allowance, struct error *err)
{
    const struct declaration *declaration = &copy->declaration;

    if (!pay(allowance, count_new_columns(object, declaration), err))
        return NULL;

    struct member *member = malloc(sizeof *member + declaration->count * sizeof(struct place));
    if (!member || !find_places(object, declaration, member->places) ||
        !array_reserve(&object->members, &object->member_capacity, object->member_count + 1,
                       sizeof(struct member *))) {
        free(member);
        error_no_memory(err);
        return NULL;
    }
    *member = (struct member){object, copy, owner};
    insert(object, member);
    return member;
}

void app_object_leave(struct member *member)
{
    if (!member)
        return;

    struct app_object *object = member->object;
    size_t kept = 0;
    for (size_t i = 0; i < object->member_count; i++) {
        if (object->members[i] != member)
            object->members[kept++] = object->members[i];
    }
    object->member_count = kept;
    free(member);
}

/* --- Frames --------------------------------------------------------------------------------- */

/* False when out of memory. */
static bool renew_schema(struct app_object *object, const struct app_listener *listener)
{
    size_t size = object->column_count * sizeof *object->columns;
    struct edition *edition = malloc(sizeof *edition + size);

    if (!edition)
        return false;
    *edition = (struct edition){object->edition,
                                {object->name, "An application's own counters, from libtacho.",
                                 true, edition->counters, object->column_count, .is_guest = true}};
    memcpy(edition->counters, object->columns, size);

    if (object->total ? !total_widen(object->total, &edition->schema)
                      : !(object->total = total_new(&edition->schema))) {
        free(edition);
        return false;
    }
    if (object->edition && listener->retire)
        listener->retire(listener->context, &object->edition->schema);
    object->edition = edition;
    return true;
}

static void report_overflow(const struct app_listener *listener, const struct declaration *declared,
                            const struct tacho_counter *counter)
{
    char subject[3 * (SEGMENT_MAX_NAME + 2)];
    struct error cause;

    snprintf(subject, sizeof subject, "\\%s(%s)\\%s", declared->object, declared->instance,
             counter->name);
    error_format(&cause, "it has no value: %s", shown_refusal(counter->kind));
    if (listener->problem)
        listener->problem(listener->context, subject, &cause);
}

static size_t add_row(struct frame *frame, struct member *member,
                      const struct app_listener *listener)
{
    const struct copy *copy = member->copy;
    size_t row =
        frame_add_row(frame, (struct instance_key){.name = text_from(copy->declaration.instance),
                                                   .identity = copy->header.id});

    frame_add_label(frame, row, "owner", text_from(member->owner));

    struct cell *row_cells = frame_edit_cells(frame, row);
    for (size_t c = 0; row_cells && c < copy->declaration.count; c++) {
        struct place *place = &member->places[c];
        const struct tacho_counter *counter = &copy->declaration.counters[c];
        struct cell cells[KIND_MAX_SHOWN];

        if (!shown_cells(counter->kind, &copy->words[c * SEGMENT_WORDS], copy->taken_ns,
                         &place->memory, cells)) {
            report_overflow(listener, &copy->declaration, counter);
            continue;
        }
        for (size_t i = 0; i < place->count; i++)
            row_cells[place->columns[i]] = cells[i];
    }
    member->is_shown = true;
    return row;
}

/* X is the sum of the live instances, and X/sec has what those that left had counted too. */
static void link_running_totals(const struct member *member, struct cell *total_cells)
{
    for (size_t c = 0; c < member->copy->declaration.count; c++) {
        const uint32_t *columns = member->places[c].columns;

        if (member->copy->declaration.counters[c].kind == TACHO_TOTAL)
            total_cells[columns[0]].second = total_cells[columns[1]].value;
    }
}

/* While instances disagree on a counter's type, its name in `_Total` goes to the first type. */
static void drop_namesakes(struct app_object *object, struct cell *total_cells)
{
    map_clear(&object->totaled);
    for (size_t i = 0; i < object->column_count; i++) {
        uint64_t name = hash_text_lower(text_from(object->columns[i].name));

        if (total_cells[i].is_present &&
            (map_get(&object->totaled, name, NULL) || !map_put(&object->totaled, name, 0)))
            total_cells[i] = (struct cell){0};
    }
}

void app_object_show(struct app_object *object, const struct app_listener *listener,
                     uint64_t began_ns)
{
    bool is_current =
        object->edition && object->edition->schema.counter_count == object->column_count;

    if (object->member_count == 0 || (!is_current && !renew_schema(object, listener)))
        return;

    struct frame *frame = listener->frame_for(listener->context, &object->edition->schema);
    if (!frame)
        return;
    total_begin(object->total);
    for (size_t i = 0; i < object->member_count; i++) {
        struct member *member = object->members[i];

        total_take(object->total, frame, add_row(frame, member, listener),
                   member->copy->header.opened_ns >= object->shown_ns);
    }

    size_t total_row = frame->row_count;
    total_end(object->total, frame, TEXT_OF("_Total"));
    object->shown_ns = began_ns;
    if (total_row == frame->row_count)
        return;
    for (size_t i = 0; i < object->member_count; i++)
        link_running_totals(object->members[i], frame_edit_cells(frame, total_row));
    drop_namesakes(object, frame_edit_cells(frame, total_row));
}
