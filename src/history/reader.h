/* What the files that read a recording share. */
#pragma once
#include "base/map.h"
#include "history/database.h"
#include "history/history.h"
#include "history/object.h"
#include "history/sealer.h"

struct history {
    char *name;
    struct database database;
    struct sealer sealer;
    void (*listener)(void *context, const struct error *cause);
    void *context;
    bool (*may_go_on)(void *context);
    void *chunk_context;
    bool is_cut;

    /* Private. */
    struct buffer image; /* of one that came through a pipe */
    struct buffer encoded;
    struct object **objects; /* those that have been asked for; NULL for one that is lost */
    size_t object_count;
    size_t object_capacity;
    size_t object_bytes;
    struct map object_by_id;
};

PRINTF_LIKE(2, 3) void history_note_damage(struct history *history, const char *format, ...);
/* Whether the last failure of its database was the file's own, and not the system's. */
bool history_has_met_damage(const struct history *history);
/* Gives NULL for one that is lost, which is noted as damage the first time. */
bool history_find_object(struct history *history, int64_t id, const struct object **object,
                         struct error *err);
