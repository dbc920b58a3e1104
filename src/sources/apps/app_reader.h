/* The objects that applications publish with libtacho, as frames. Each has its live instances, the
 * oldest first and each with the label `owner`, and then `_Total`. shown.h gives the counters.
 *
 * Instances may declare different tables. An object's schema has every counter that this reader has
 * seen of it, in the order of their coming, and an instance's cells for the others are absent.
 *
 * This is the library tacho_apps, which needs no libuv. One thread at a time. */
#pragma once
#include "base/error.h"
#include "model/frame.h"

enum { APP_MAX_ACCOUNTS = 1024 };

/* What one account may have. The rest is left out, as a problem. */
enum {
    APP_MAX_INSTANCES = 1024,
    APP_MAX_SERIES = 32768,
    APP_MAX_CHECKED = 32768, /* counters of new or changed tables in one read; the rest wait */
    /* These two are over the reader's life, since a schema lasts as long. */
    APP_MAX_COUNTERS = 4096, /* that it was the first to declare */
    APP_MAX_SCHEMAS = 256,   /* one for each table that brought such counters */
};

struct declaration;

struct app_listener {
    /* Once for each object that has a live instance: an empty frame of this schema to fill, or NULL
     * if it is not wanted. The schema lives until the reader is freed. */
    struct frame *(*frame_for)(void *context, const struct schema *schema);
    /* The schema has been replaced by a wider one, and will not come again. May be NULL. */
    void (*retire)(void *context, const struct schema *schema);
    /* Something was left out, and the rest was read. On every read that has it. May be NULL. */
    void (*problem)(void *context, const char *subject, const struct error *cause);
    void *context;
    /* An instance that this reader has not had before, ahead of its frame. May be NULL. */
    void (*newcomer)(void *context, const struct declaration *declaration, const char *owner);
    /* Leaves owners without names, since looking one up can wait for a server. */
    bool is_anonymous;
};

struct app_reader;

/* Touches no file. A NULL folder means TACHO_APP_DIR, or else the system's. */
struct app_reader *app_reader_new(const char *folder, struct error *err);
void app_reader_free(struct app_reader *reader);

/* Also removes what dead applications left, where it may. A folder that does not exist is an empty
 * one; false if it cannot be listed. A steady read allocates nothing. */
bool app_reader_read(struct app_reader *reader, const struct app_listener *listener,
                     struct error *err);
