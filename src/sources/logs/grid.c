#include "sources/logs/grid.h"

#include "base/array.h"
#include "base/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NONE UINT32_MAX

enum { MAX_SCHEMA_BYTES = 64 << 20 };

/* A row's places, and an object's rows of one moment, are lists in the order in which they first
 * came. */
struct place {
    double value;
    uint64_t set_in; /* the moment */
    uint32_t row;
    uint32_t counter;
    uint32_t next;
};

struct row {
    char *name;
    size_t name_size;
    bool is_total;
    struct buffer labels;
    uint64_t set_in;
    uint32_t object;
    uint32_t first_place, last_place;
    uint32_t next;
};

/* A schema never changes, so an object gets another when it has gained a counter. */
struct edition {
    struct edition *former;
    struct schema schema;
    struct counter_def counters[];
};

struct object {
    const char *host;
    const char *name;
    bool has_instances;
    bool was_refused; /* which is said once, lest it crowd out other damage */
    const char **counters;
    size_t counter_count, counter_capacity;
    struct edition *edition;
    uint32_t first_row; /* only while a moment is handed over */
};

struct grid {
    struct object *objects;
    size_t object_capacity;
    struct row *rows;
    size_t row_capacity;
    uint32_t *set_rows; /* those of this moment; has room for all */
    size_t set_count, set_capacity;
    struct place *places;
    size_t place_capacity;
    char **names; /* of hosts, objects and counters, each once */
    size_t name_capacity;
    /* By the hash of the names. The count of each but the last is that of its array. */
    struct map name_index, object_index, row_index, place_index, counter_index;
    size_t schema_bytes;
    uint64_t moment; /* from 1 */
};

struct grid *grid_new(void)
{
    struct grid *grid = calloc(1, sizeof *grid);

    if (grid)
        grid->moment = 1;
    return grid;
}

static void release_object(struct object *object)
{
    for (struct edition *former; object->edition; object->edition = former) {
        former = object->edition->former;
        free(object->edition);
    }
    free((void *)object->counters);
}

void grid_free(struct grid *grid)
{
    if (!grid)
        return;
    for (size_t i = 0; i < grid->object_index.count; i++)
        release_object(&grid->objects[i]);
    for (size_t i = 0; i < grid->row_index.count; i++) {
        free(grid->rows[i].name);
        buffer_release(&grid->rows[i].labels);
    }
    for (size_t i = 0; i < grid->name_index.count; i++)
        free(grid->names[i]);
    map_release(&grid->name_index);
    map_release(&grid->object_index);
    map_release(&grid->row_index);
    map_release(&grid->place_index);
    map_release(&grid->counter_index);
    free((void *)grid->names);
    free(grid->objects);
    free(grid->rows);
    free(grid->set_rows);
    free(grid->places);
    free(grid);
}

/* NULL when out of memory. */
static const char *keep_name(struct grid *grid, struct text name)
{
    uint64_t key = hash_text(name);
    uint32_t index = (uint32_t)grid->name_index.count;

    if (map_get(&grid->name_index, key, &index))
        return grid->names[index];

    char *copy = text_duplicate(name);
    if (!copy ||
        !array_reserve((void *)&grid->names, &grid->name_capacity, (size_t)index + 1,
                       sizeof copy) ||
        !map_put(&grid->name_index, key, index)) {
        free(copy);
        return NULL;
    }
    return grid->names[index] = copy;
}

static struct object *find_object(struct grid *grid, uint64_t key, struct path path)
{
    uint32_t index = (uint32_t)grid->object_index.count;

    if (map_get(&grid->object_index, key, &index))
        return &grid->objects[index];

    struct object object = {keep_name(grid, path.host), keep_name(grid, path.object),
                            path.instance.size > 0, .first_row = NONE};
    if (!object.host || !object.name ||
        !ARRAY_RESERVE(grid->objects, grid->object_capacity, (size_t)index + 1) ||
        !map_put(&grid->object_index, key, index))
        return NULL;
    grid->objects[index] = object;
    return &grid->objects[index];
}

static bool find_counter(struct grid *grid, struct object *object, uint64_t key, struct text name,
                         uint32_t *index)
{
    *index = (uint32_t)object->counter_count;
    if (map_get(&grid->counter_index, key, index))
        return true;

    const char *kept = keep_name(grid, name);
    if (!kept ||
        !array_reserve((void *)&object->counters, &object->counter_capacity, (size_t)*index + 1,
                       sizeof kept) ||
        !map_put(&grid->counter_index, key, *index))
        return false;
    object->counters[object->counter_count++] = kept;
    return true;
}

static bool find_row(struct grid *grid, struct object *object, uint64_t key, struct text name,
                     uint32_t *index)
{
    *index = (uint32_t)grid->row_index.count;
    if (map_get(&grid->row_index, key, index))
        return true;

    char *copy = text_duplicate(name);
    if (!copy || !ARRAY_RESERVE(grid->rows, grid->row_capacity, (size_t)*index + 1) ||
        !ARRAY_RESERVE(grid->set_rows, grid->set_capacity, (size_t)*index + 1) ||
        !map_put(&grid->row_index, key, *index)) {
        free(copy);
        return false;
    }
    grid->rows[*index] = (struct row){copy,
                                      name.size,
                                      text_alike(name, TEXT_OF("_Total")),
                                      {.limit = GRID_MAX_LABEL_BYTES},
                                      .object = (uint32_t)(object - grid->objects),
                                      .first_place = NONE};
    return true;
}

struct keys {
    uint64_t object, row, counter, place;
};

static struct keys keys_of(struct path path)
{
    uint64_t object = hash_pair(hash_pair(hash_text_lower(path.host), path.instance.size > 0),
                                hash_text_lower(path.object));
    uint64_t row = hash_pair(object, hash_text_lower(path.instance));
    uint64_t counter = hash_pair(object, hash_text_lower(path.counter));

    return (struct keys){object, row, counter, hash_pair(row, counter)};
}

static bool add_place(struct grid *grid, struct path path, struct keys keys, uint32_t *index,
                      struct error *err)
{
    struct place place = {.next = NONE};

    *index = (uint32_t)grid->place_index.count;
    if (*index == GRID_MAX_PLACES)
        return error_set(err, "more than the limit of %d series", GRID_MAX_PLACES);

    struct object *object = find_object(grid, keys.object, path);
    if (object && object->counter_count == GRID_MAX_COUNTERS &&
        !map_get(&grid->counter_index, keys.counter, NULL))
        return error_set(err, "%s has more than the limit of %d counters", object->name,
                         GRID_MAX_COUNTERS);
    if (!object || !find_counter(grid, object, keys.counter, path.counter, &place.counter) ||
        !find_row(grid, object, keys.row, path.instance, &place.row) ||
        !ARRAY_RESERVE(grid->places, grid->place_capacity, (size_t)*index + 1) ||
        !map_put(&grid->place_index, keys.place, *index))
        return error_no_memory(err);

    struct row *row = &grid->rows[place.row];
    grid->places[*index] = place;
    *(row->first_place == NONE ? &row->first_place : &grid->places[row->last_place].next) = *index;
    row->last_place = *index;
    return true;
}

bool grid_place(struct grid *grid, struct path path, uint32_t *place, struct error *err)
{
    struct keys keys = keys_of(path);

    return map_get(&grid->place_index, keys.place, place) ||
           add_place(grid, path, keys, place, err);
}

struct buffer *grid_labels(struct grid *grid, uint32_t place)
{
    return &grid->rows[grid->places[place].row].labels;
}

bool grid_is_set(const struct grid *grid, uint32_t place)
{
    return grid->places[place].set_in == grid->moment;
}

void grid_set(struct grid *grid, uint32_t place, double value)
{
    struct place *own = &grid->places[place];

    if (own->set_in == grid->moment && !isnan(own->value))
        return;
    if (grid->rows[own->row].set_in != grid->moment)
        grid->set_rows[grid->set_count++] = own->row;
    own->value = value;
    own->set_in = grid->rows[own->row].set_in = grid->moment;
}

static bool renew_schema(struct grid *grid, struct object *object, struct error *err)
{
    size_t count = object->counter_count;
    size_t size = sizeof(struct edition) + count * sizeof(struct counter_def);

    if (object->edition && object->edition->schema.counter_count == count)
        return true;
    if (grid->schema_bytes + size > MAX_SCHEMA_BYTES)
        return error_set(err, "its changes of counters pass the limit of %d MB",
                         MAX_SCHEMA_BYTES >> 20);

    struct edition *edition = malloc(size);
    if (!edition)
        return error_no_memory(err);
    edition->former = object->edition;
    edition->schema =
        (struct schema){object->name, "", object->has_instances, edition->counters, count};
    for (size_t i = 0; i < count; i++)
        edition->counters[i] = (struct counter_def){object->counters[i], COUNTER_REAL, ""};
    object->edition = edition;
    grid->schema_bytes += size;
    return true;
}

static void add_row(const struct grid *grid, const struct row *row, struct frame *frame)
{
    struct instance_key key = {{row->name, row->name_size}, .is_total = row->is_total};
    size_t index = frame->schema->has_instances ? frame_add_row(frame, key) : 0;
    struct text labels = buffer_text(&row->labels);

    for (struct text name, value; frame->schema->has_instances && labels.size > 0 &&
                                  instance_next_label(&labels, &name, &value);)
        frame_add_label(frame, index, name.data, value);

    struct cell *cells = frame_edit_cells(frame, index);
    for (uint32_t at = row->first_place; cells && at != NONE; at = grid->places[at].next) {
        const struct place *place = &grid->places[at];

        if (place->set_in == grid->moment) {
            memcpy(&cells[place->counter].value, &place->value, sizeof place->value);
            cells[place->counter].is_present = true;
        }
    }
}

static void add_object(struct grid *grid, struct object *object, struct reading *reading)
{
    uint32_t at = object->first_row;
    struct error err;

    object->first_row = NONE;
    if (at == NONE)
        return;
    if (!renew_schema(grid, object, &err) ||
        !reading_set_host(reading, text_from(object->host), &err)) {
        if (!object->was_refused)
            reading_problem(reading, &err, "%s%s\\%s", object->host[0] ? "\\\\" : "", object->host,
                            object->name);
        object->was_refused = true;
        return;
    }

    struct frame *frame = reading_frame(reading, &object->edition->schema);
    for (; frame && at != NONE; at = grid->rows[at].next)
        add_row(grid, &grid->rows[at], frame);
}

static int compare_rows(const void *a, const void *b)
{
    return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

/* A moment costs nothing for the instances that have gone before it. */
static void list_set_rows(struct grid *grid)
{
    size_t sorted = 1;

    while (sorted < grid->set_count && grid->set_rows[sorted - 1] < grid->set_rows[sorted])
        sorted++;
    if (sorted < grid->set_count)
        qsort(grid->set_rows, grid->set_count, sizeof *grid->set_rows, compare_rows);
    for (size_t i = grid->set_count; i-- > 0;) {
        struct row *row = &grid->rows[grid->set_rows[i]];

        row->next = grid->objects[row->object].first_row;
        grid->objects[row->object].first_row = grid->set_rows[i];
    }
}

void grid_hand_over(struct grid *grid, struct reading *reading)
{
    list_set_rows(grid);
    for (size_t i = 0; i < grid->object_index.count; i++)
        add_object(grid, &grid->objects[i], reading);
    grid_forget(grid);
}

void grid_forget(struct grid *grid)
{
    grid->moment++;
    grid->set_count = 0;
}
