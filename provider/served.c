#include "provider/served.h"

#include "model/total.h"
#include "provider/block.h"
#include "setup/registration.h"
#include "sources/apps/app_reader.h"
#include "sources/apps/shown.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SHOWN = SEGMENT_MAX_COUNTERS * KIND_MAX_SHOWN };

#define NO_COLUMN SIZE_MAX

struct served {
    char *table;
    size_t table_size;
    struct tacho_counter declared[SEGMENT_MAX_COUNTERS];
    struct shown shown[MAX_SHOWN];
    struct counter_def counters[MAX_SHOWN];
    struct schema schema;
    struct frame *frame;
    /* Not the reader's: that one follows a schema which any publisher can change. */
    struct total *total;

    struct app_reader *reader;
    struct frame *published;   /* as the reader gives the object; NULL before it first does */
    size_t columns[MAX_SHOWN]; /* where each registered counter is in that */
};

static bool make_schema(struct served *served)
{
    struct declaration declaration;
    size_t count = 0;

    if (!tacho_registration_parse(served->table, served->table_size, &declaration,
                                  served->declared))
        return false;
    for (size_t i = 0; i < declaration.count; i++)
        count += shown_expand(&declaration.counters[i], &served->shown[count]);
    for (size_t i = 0; i < count; i++)
        served->counters[i] = served->shown[i].def;
    served->schema = (struct schema){declaration.object, "", true, served->counters, count};
    return true;
}

struct served *served_new(struct text table, const char *folder)
{
    struct served *served = calloc(1, sizeof *served);
    struct error ignored;

    if (!served)
        return NULL;
    served->table_size = table.size;
    if ((served->table = text_duplicate(table)) && make_schema(served) &&
        (served->frame = frame_new(&served->schema)) &&
        (served->total = total_new(&served->schema)) &&
        (served->reader = app_reader_new(folder, &ignored)))
        return served;
    served_free(served);
    return NULL;
}

void served_free(struct served *served)
{
    if (!served)
        return;
    frame_free(served->published);
    app_reader_free(served->reader);
    total_free(served->total);
    frame_free(served->frame);
    free(served->table);
    free(served);
}

bool served_has_table(const struct served *served, struct text table)
{
    return text_equal(table, (struct text){served->table, served->table_size});
}

static size_t find_column(const struct schema *schema, const struct counter_def *wanted)
{
    for (size_t i = 0; i < schema->counter_count; i++) {
        if (schema->counters[i].type == wanted->type &&
            schema->counters[i].is_running_total == wanted->is_running_total &&
            text_alike(text_from(schema->counters[i].name), text_from(wanted->name)))
            return i;
    }
    return NO_COLUMN;
}

static struct frame *frame_for(void *context, const struct schema *schema)
{
    struct served *served = context;

    if (!text_alike(text_from(schema->name), text_from(served->schema.name)))
        return NULL;
    if (!served->published || served->published->schema != schema) {
        frame_free(served->published);
        served->published = frame_new(schema);
        for (size_t i = 0; i < served->schema.counter_count; i++)
            served->columns[i] = find_column(schema, &served->counters[i]);
    }
    return served->published;
}

static void copy_instance(struct served *served, size_t from)
{
    struct instance instance = frame_instance(served->published, from);
    const struct cell *cells = frame_cells(served->published, from);

    if (instance.is_total)
        return;

    size_t row = frame_add_row(served->frame, (struct instance_key){
                                                  .name = block_plain_name(instance),
                                                  .identity = instance.identity,
                                              });
    for (size_t i = 0; i < served->schema.counter_count; i++) {
        if (served->columns[i] != NO_COLUMN)
            frame_set_cell(served->frame, row, i, cells[served->columns[i]]);
    }
    /* PerfMon has no rate for an instance until its second sample, so neither has the total. */
    total_take(served->total, served->frame, row, false);
}

const struct frame *served_read(struct served *served)
{
    const struct app_listener listener = {
        .frame_for = frame_for, .context = served, .is_anonymous = true};
    struct error ignored;

    frame_reset(served->frame, "", 0);
    if (served->published)
        frame_reset(served->published, "", 0);
    if (!app_reader_read(served->reader, &listener, &ignored) || !served->published ||
        served->published->row_count == 0)
        return served->frame;

    total_begin(served->total);
    for (size_t row = 0; row < served->published->row_count; row++)
        copy_instance(served, row);
    total_end(served->total, served->frame, TEXT_OF("_Total"));
    return served->frame;
}
