#include "history/reader.h"

#include "base/array.h"
#include "base/hash.h"
#include "os/file.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_OBJECTS = 1 << 20, MAX_OBJECT_BYTES = 256 << 20, MAX_PATH_BYTES = 64 << 10 };

bool history_is_head(struct bytes head)
{
    enum { APPLICATION_ID_AT = 68 };
    const struct cursor cursor = {head, .is_big_endian = true};

    return bytes_start_with(head, TEXT_OF("SQLite format 3\0")) &&
           cursor_u32_at(&cursor, APPLICATION_ID_AT) == FORMAT_APPLICATION_ID;
}

static struct history *new_history(const char *name, struct error *err)
{
    struct history *history = calloc(1, sizeof *history);

    if (!history || !(history->name = text_duplicate(text_from(name)))) {
        free(history);
        error_no_memory(err);
        return NULL;
    }
    history->encoded.limit = OBJECT_MAX_BYTES;
    if (sealer_open(&history->sealer, err))
        return history;
    history_close(history);
    return NULL;
}

static bool check(struct history *history, struct error *err)
{
    struct database *database = &history->database;

    if (database_check(database, err))
        return true;
    history->is_cut = database->code == SQLITE_CORRUPT;
    return history->is_cut && database_accept_cut(database, err) && database_check(database, err);
}

static bool has_log(const char *path)
{
    struct buffer log = {.limit = MAX_PATH_BYTES};

    buffer_add_format(&log, "%s-wal", path);

    bool is_there = file_exists(buffer_string(&log));
    buffer_release(&log);
    return is_there;
}

/* A file in WAL mode can be locked only if its -wal and -shm are there, or can be made. Without
 * leave to write, SQLite also gives up on a -wal whose writer died before its first page. */
static bool connect_to(struct history *history, const char *path, struct error *err)
{
    struct database *database = &history->database;

    if (!database_open(database, path, DATABASE_READ, err))
        return false;
    if (check(history, err))
        return true;
    if (database->code != SQLITE_CANTOPEN && database->code != SQLITE_READONLY &&
        database->code != SQLITE_PROTOCOL)
        return false;
    database_close(database);
    return database_open(database, path,
                         has_log(path) ? DATABASE_READ_UNLOCKED : DATABASE_READ_FROZEN, err) &&
           check(history, err);
}

static struct history *refuse(struct history *history, struct error *err)
{
    error_prefix(err, "cannot read %s", history->name);
    history_close(history);
    return NULL;
}

struct history *history_open(const char *path, struct error *err)
{
    struct history *history = new_history(path, err);

    return !history || connect_to(history, path, err) ? history : refuse(history, err);
}

struct history *history_open_bytes(const char *name, struct bytes bytes, struct error *err)
{
    struct history *history = new_history(name, err);

    if (!history)
        return NULL;
    history->image.limit = bytes.size;
    buffer_add(&history->image, bytes_as_text(bytes));
    if (history->image.failed)
        error_no_memory(err);
    else if (database_open(&history->database, "image", DATABASE_MEMORY, err) &&
             database_load(&history->database, &history->image, err) && check(history, err))
        return history;
    return refuse(history, err);
}

void history_close(struct history *history)
{
    if (!history)
        return;
    database_close(&history->database);
    for (size_t i = 0; i < history->object_count; i++)
        object_free(history->objects[i]);
    free(history->objects);
    map_release(&history->object_by_id);
    buffer_release(&history->image);
    buffer_release(&history->encoded);
    sealer_close(&history->sealer);
    free(history->name);
    free(history);
}

void history_on_damage(struct history *history,
                       void (*listener)(void *context, const struct error *cause), void *context)
{
    history->listener = listener;
    history->context = context;
    if (history->is_cut)
        history_note_damage(history, "the file is cut short");
}

void history_on_chunk(struct history *history, bool (*may_go_on)(void *context), void *context)
{
    history->may_go_on = may_go_on;
    history->chunk_context = context;
}

void history_note_damage(struct history *history, const char *format, ...)
{
    struct error cause;
    va_list args;

    va_start(args, format);
    vsnprintf(cause.message, sizeof cause.message, format, args);
    va_end(args);
    if (history->listener)
        history->listener(history->context, &cause);
}

bool history_has_met_damage(const struct history *history)
{
    return history->database.code == SQLITE_CORRUPT || history->database.code == SQLITE_TOOBIG;
}

static bool load_object(struct history *history, int64_t id, struct error *err)
{
    struct answer row = {&history->sealer.row};
    uint32_t index = (uint32_t)history->object_count;

    if (index == MAX_OBJECTS || history->object_bytes > MAX_OBJECT_BYTES)
        return error_set(err, "its objects pass the limit of %d MB", MAX_OBJECT_BYTES >> 20);
    if (!database_ask(&history->database, "SELECT bytes FROM objects WHERE id = ?1",
                      (struct parameters){{id}}, &row, err) &&
        !history_has_met_damage(history))
        return false;
    if (!array_reserve(&history->objects, &history->object_capacity, index + 1,
                       sizeof(struct object *)) ||
        !map_put(&history->object_by_id, (uint64_t)id, index))
        return error_no_memory(err);

    bool is_whole = row.is_there && sealer_unseal(&history->sealer, id, &history->encoded);
    struct bytes bytes = bytes_from_text(buffer_text(&history->encoded));
    struct object *object = is_whole ? object_decode(bytes) : NULL;
    history->objects[history->object_count++] = object;
    if (object)
        history->object_bytes +=
            sizeof *object + bytes.size + object->schema.counter_count * sizeof(struct counter_def);
    else
        history_note_damage(history, "the names of an object are damaged, so its series are lost");
    return true;
}

bool history_find_object(struct history *history, int64_t id, const struct object **object,
                         struct error *err)
{
    uint32_t index = (uint32_t)history->object_count;

    if (!map_get(&history->object_by_id, (uint64_t)id, &index) && !load_object(history, id, err))
        return false;
    *object = history->objects[index];
    return true;
}

/* Ends a call whose statement failed. */
static bool is_only_damage(struct history *history, const char *table, struct error *err)
{
    if (!history_has_met_damage(history))
        return error_wrap(err, "cannot read %s", history->name);
    history_note_damage(history, "the list of %s is damaged", table);
    return true;
}

bool history_extent(struct history *history, struct history_extent *extent, struct error *err)
{
    struct answer row = {0};
    bool is_read = database_ask(&history->database,
                                "SELECT min(first_ns), max(last_ns), total(rounds) FROM chunks",
                                (struct parameters){0}, &row, err);

    *extent = (struct history_extent){row.numbers[0], row.numbers[1], (uint64_t)row.numbers[2]};
    return is_read || is_only_damage(history, "chunks", err);
}

static bool visit_hosts(struct history *history, struct map *seen,
                        void (*visit)(void *context, const char *host), void *context,
                        struct error *err)
{
    struct answer next = {0};

    for (int64_t id = INT64_MIN; id < INT64_MAX;
         id = next.numbers[0] + (next.numbers[0] < INT64_MAX)) {
        const struct object *object;

        if (!database_ask(&history->database, "SELECT id FROM objects WHERE id >= ?1 ORDER BY id",
                          (struct parameters){{id}}, &next, err))
            return is_only_damage(history, "objects", err);
        if (!next.is_there || next.numbers[0] < id)
            break;
        if (!history_find_object(history, next.numbers[0], &object, err))
            return error_wrap(err, "cannot read %s", history->name);
        if (!object || map_get(seen, hash_text(text_from(object->host)), NULL))
            continue;
        if (!map_put(seen, hash_text(text_from(object->host)), 0))
            return error_no_memory(err);
        visit(context, object->host);
    }
    return true;
}

bool history_walk_hosts(struct history *history, void (*visit)(void *context, const char *host),
                        void *context, struct error *err)
{
    struct map seen = {0};
    bool is_walked = visit_hosts(history, &seen, visit, context, err);

    map_release(&seen);
    return is_walked;
}
