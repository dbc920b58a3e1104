#include "formats/perf_rows.h"

#include "base/array.h"
#include "base/hash.h"
#include "base/number.h"

#include <stdlib.h>

bool perf_rows_find_clue(const struct schema *schema, enum perf_clue clue, size_t *counter)
{
    /* An index is given where it is the same on every Windows, for blocks without names. */
    static const struct {
        enum perf_clue clue;
        uint32_t index;
        const char *name;
    } known[] = {
        {PERF_CLUE_PID, 784, "ID Process"},
        {PERF_CLUE_PID, 0, "Process ID"},
        {PERF_CLUE_THREAD_ID, 804, "ID Thread"},
        {PERF_CLUE_START, 684, "Elapsed Time"},
    };

    for (size_t i = 0; i < schema->counter_count; i++) {
        const struct counter_def *def = &schema->counters[i];

        for (size_t k = 0; k < COUNT_OF(known); k++) {
            if (known[k].clue == clue &&
                ((known[k].index != 0 && known[k].index == def->alias.index) ||
                 text_alike(text_from(def->name), text_from(known[k].name))) &&
                (clue != PERF_CLUE_START || def->type == COUNTER_ELAPSED)) {
                *counter = i;
                return true;
            }
        }
    }
    return false;
}

static bool is_total(const struct perf_row *row)
{
    struct text name = row->name;

    /* A program can be called anything, and a total has no pid. */
    if (row->clues[PERF_CLUE_PID] != 0)
        return false;
    /* .NET's and ASP.NET's words for it, and `Processor Information`'s total of one node. A log
     * may have them in any letter case. */
    return text_alike(name, TEXT_OF("_Total")) || text_alike(name, TEXT_OF("_Global_")) ||
           text_alike(name, TEXT_OF("__Total__")) ||
           text_alike(text_skip(name, text_find_last(name, ',')), TEXT_OF(",_Total"));
}

/* Whether no other instance can have its clues, now or later. Idle and the totals share pid 0, and
 * a total's start is the present moment. */
static bool is_certain(const struct perf_row *row)
{
    return row->clues[PERF_CLUE_PID] != 0 &&
           (row->clues[PERF_CLUE_START] != 0 || row->clues[PERF_CLUE_THREAD_ID] != 0);
}

static uint64_t identity_of(const struct perf_row *row)
{
    const uint64_t *clues = row->clues;
    uint64_t identity = clues[PERF_CLUE_PID];

    if (is_certain(row))
        identity = hash_pair(identity, clues[PERF_CLUE_START]);
    /* A thread's name is its position in its process, which shifts. */
    if (clues[PERF_CLUE_THREAD_ID] != 0)
        return hash_pair(identity, clues[PERF_CLUE_THREAD_ID]);
    if (row->parent.size > 0)
        identity = hash_pair(identity, hash_text(row->parent));
    return hash_pair(identity, hash_text(row->name));
}

/* `Process V2` ends a name with `:pid`, and so does ProcessNameFormat with `_pid`. */
static struct text program_of(const struct perf_row *row, const char *pid)
{
    struct text name = row->parent.size > 0 ? row->parent : row->name;
    struct text program = name;

    if (text_strip_suffix(&program, pid) &&
        (text_strip_suffix(&program, ":") || text_strip_suffix(&program, "_")))
        return program;
    return name;
}

static bool is_idle(const struct perf_row *row)
{
    return row->clues[PERF_CLUE_START] != 0 && text_is(program_of(row, "0"), "Idle");
}

static void add_labels(struct perf_rows *rows, struct frame *frame, size_t index,
                       const struct perf_row *row)
{
    uint32_t pid = (uint32_t)row->clues[PERF_CLUE_PID];

    rows->pid.limit = sizeof "4294967295";
    buffer_truncate(&rows->pid, 0);
    number_add_u64(&rows->pid, pid);
    frame_add_label(frame, index, "pid", buffer_text(&rows->pid));
    if (rows->labeller.label && pid != 0)
        rows->labeller.label(rows->labeller.context, frame, index,
                             (struct perf_process){pid, row->clues[PERF_CLUE_START],
                                                   program_of(row, buffer_string(&rows->pid))});
}

size_t perf_rows_add(struct perf_rows *rows, struct frame *frame, const struct perf_row *row)
{
    struct instance_key key = {row->name, row->parent, identity_of(row), is_total(row)};
    size_t index = frame_add_row(frame, key);

    if (index == FRAME_NO_ROW)
        return index;
    if (!is_certain(row) && frame_instance(frame, index).number > 0)
        rows->has_namesakes = true;
    /* Idle's pid is 0, but .NET shows that until it knows its own. */
    if (row->clues[PERF_CLUE_PID] != 0 || is_idle(row))
        add_labels(rows, frame, index, row);
    return index;
}

/* --- Namesakes ------------------------------------------------------------------------------ */

/* The rows of a frame that have one identity. */
struct group {
    size_t size;
    size_t met;
    size_t values_at;
    uint64_t epoch; /* the frame since which they have kept their order */
};

struct census {
    struct map by_identity;
    struct group *groups;
    size_t group_capacity;
    uint64_t *values; /* for each group of several, its members' running totals, or 0 */
    size_t value_count;
    size_t value_capacity;
};

/* Of one object of one host, in its latest frame and the one before. */
struct namesakes {
    struct census censuses[2];
    uint64_t frames;
};

static struct group *find_group(const struct census *census, uint64_t identity)
{
    uint32_t index;

    return map_get(&census->by_identity, identity, &index) ? &census->groups[index] : NULL;
}

static bool count_groups(struct census *census, const struct frame *frame)
{
    if (!ARRAY_RESERVE(census->groups, census->group_capacity, frame->row_count) ||
        !ARRAY_RESERVE(census->values, census->value_capacity,
                       frame->row_count * frame->schema->counter_count))
        return false;
    census->value_count = 0;
    for (size_t row = 0; row < frame->row_count; row++) {
        uint64_t identity = frame_instance(frame, row).identity;
        struct group *group = find_group(census, identity);

        if (group)
            group->size++;
        else if (map_put(&census->by_identity, identity, (uint32_t)row))
            census->groups[row] = (struct group){.size = 1};
        else
            return false;
    }
    return true;
}

/* Notes a member's running totals, and gives its group a new epoch if they do not follow on. */
static void follow_member(struct census *now, const struct census *before, uint64_t new_epoch,
                          const struct frame *frame, size_t row)
{
    const struct schema *schema = frame->schema;
    const struct cell *cells = frame_cells(frame, row);
    uint64_t identity = frame_instance(frame, row).identity;
    struct group *group = find_group(now, identity);
    const struct group *former = find_group(before, identity);

    if (group->size == 1)
        return;
    if (former && former->size != group->size)
        former = NULL;
    if (group->met == 0) {
        group->epoch = former ? former->epoch : new_epoch;
        group->values_at = now->value_count;
        now->value_count += group->size * schema->counter_count;
    }

    size_t first = group->met++ * schema->counter_count;
    for (size_t i = 0; i < schema->counter_count; i++) {
        uint64_t value = former ? before->values[former->values_at + first + i] : 0;

        if (cells[i].is_present &&
            counter_type_is_cumulative(counter_type_find(schema->counters[i].type))) {
            if (cells[i].value < value)
                group->epoch = new_epoch;
            value = cells[i].value;
        }
        now->values[group->values_at + first + i] = value;
    }
}

static void tell_apart(struct census *now, const struct census *before, uint64_t new_epoch,
                       struct frame *frame)
{
    for (size_t row = 0; row < frame->row_count; row++)
        follow_member(now, before, new_epoch, frame, row);
    for (size_t row = 0; row < frame->row_count; row++) {
        uint64_t identity = frame_instance(frame, row).identity;
        struct group *group = find_group(now, identity);

        if (group->size > 1)
            frame_set_identity(frame, row,
                               hash_pair(hash_pair(identity, group->epoch), group->met--));
    }
}

/* NULL for an object that never had namesakes, and when out of memory. */
static struct namesakes *namesakes_of(struct perf_rows *rows, const struct frame *frame)
{
    uint64_t key = hash_pair(hash_text(text_from(frame->host)), (uintptr_t)frame->schema);
    uint32_t index;

    if (map_get(&rows->by_object, key, &index))
        return &rows->objects[index];
    if (!rows->has_namesakes ||
        !ARRAY_RESERVE(rows->objects, rows->object_capacity, rows->object_count + 1) ||
        !map_put(&rows->by_object, key, (uint32_t)rows->object_count))
        return NULL;
    return &rows->objects[rows->object_count++];
}

void perf_rows_finish(struct perf_rows *rows, struct frame *frame)
{
    struct namesakes *object = namesakes_of(rows, frame);

    if (object) {
        const struct census *before = &object->censuses[object->frames % 2];
        struct census *now = &object->censuses[++object->frames % 2];

        map_clear(&now->by_identity);
        if (rows->has_namesakes && count_groups(now, frame))
            tell_apart(now, before, object->frames, frame);
        else
            map_clear(&now->by_identity);
    }
    rows->has_namesakes = false;
}

void perf_rows_release(struct perf_rows *rows)
{
    for (size_t i = 0; i < rows->object_count; i++) {
        for (size_t k = 0; k < COUNT_OF(rows->objects[i].censuses); k++) {
            struct census *census = &rows->objects[i].censuses[k];

            map_release(&census->by_identity);
            free(census->groups);
            free(census->values);
        }
    }
    free(rows->objects);
    map_release(&rows->by_object);
    buffer_release(&rows->pid);
    *rows = (struct perf_rows){.labeller = rows->labeller};
}
