#include "history/database.h"

#include "base/utf8.h"
#include "history/format.h"

#include <stdio.h>

enum { BUSY_MS = 5000, MAX_URI_BYTES = 128 << 10, MAX_STATEMENT_BYTES = 64 << 10 };

/* A file's tables must be these to the letter: no view, trigger or formula can stand in for one. */
static const char *const tables[] = {
    ("CREATE TABLE chunks(id INTEGER PRIMARY KEY, rounds INTEGER, first_ns INTEGER, "
     "last_ns INTEGER)"),
    "CREATE TABLE objects(id INTEGER PRIMARY KEY, end_round INTEGER, bytes BLOB)",
    "CREATE TABLE parts(id INTEGER PRIMARY KEY, bytes BLOB)",
};

static const struct {
    int flags;
    const char *query;
} accesses[] = {
    [DATABASE_CREATE] = {SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, ""},
    [DATABASE_WRITE] = {SQLITE_OPEN_READWRITE, ""},
    [DATABASE_READ] = {SQLITE_OPEN_READONLY, ""},
    [DATABASE_READ_UNLOCKED] = {SQLITE_OPEN_READONLY, ""},
    [DATABASE_READ_FROZEN] = {SQLITE_OPEN_READONLY, "?immutable=1"},
    [DATABASE_MEMORY] = {SQLITE_OPEN_READWRITE | SQLITE_OPEN_MEMORY, ""},
};

/* SQLite's own messages could quote a stranger's file, so only its codes are used. */
static bool check(struct database *database, int code, struct error *err)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    database->code = code;
    switch (code) {
    case SQLITE_FULL:
        return error_set(err, "the disk is full");
    case SQLITE_CORRUPT:
        return error_set(err, "the file is damaged");
    case SQLITE_BUSY:
        return error_set(err, "another program has locked the file");
    case SQLITE_READONLY:
        return error_set(err, "permission denied");
    default:
        return error_set(err, "%s", database->sqlite.errstr(code));
    }
}

/* As a URI, no name has a meaning of its own to SQLite but `:memory:`. */
static void add_uri(struct buffer *uri, const char *path, const char *query)
{
    buffer_add_string(uri, path[0] == ':' ? "file:./" : "file:");
    for (; *path; path++) {
        if (utf8_is_ascii_alphanumeric((uint8_t)*path))
            buffer_add_byte(uri, *path);
        else
            buffer_add_format(uri, "%%%02X", (uint8_t)*path);
    }
    buffer_add_string(uri, query);
}

static void defend(struct database *database)
{
    const struct sqlite_library *sqlite = &database->sqlite;
    sqlite3 *handle = database->handle;

    sqlite->db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite->db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite->db_config(handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite->db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite->limit(handle, SQLITE_LIMIT_LENGTH, FORMAT_MAX_PART_BYTES);
    sqlite->limit(handle, SQLITE_LIMIT_SQL_LENGTH, MAX_STATEMENT_BYTES);
    sqlite->limit(handle, SQLITE_LIMIT_ATTACHED, 0);
    sqlite->busy_timeout(handle, BUSY_MS);
}

bool database_open(struct database *database, const char *path, enum database_access access,
                   struct error *err)
{
    bool is_unlocked = access == DATABASE_READ_UNLOCKED;
    struct buffer uri = {.limit = MAX_URI_BYTES};

    database->code = SQLITE_CANTOPEN;
    if (!sqlite_library_open(&database->sqlite, err))
        return false;
    add_uri(&uri, path, accesses[access].query);

    int code = uri.failed ? SQLITE_NOMEM
                          : database->sqlite.open_v2(
                                buffer_string(&uri), &database->handle,
                                accesses[access].flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
                                is_unlocked ? database->sqlite.lockless_vfs : NULL);
    buffer_release(&uri);
    if (!check(database, code, err))
        return false;
    defend(database);
    /* In exclusive mode, SQLite needs no -shm. */
    return (!is_unlocked || database_run(database, "PRAGMA locking_mode = EXCLUSIVE", err)) &&
           database_run(database, "PRAGMA cell_size_check = ON", err);
}

void database_close(struct database *database)
{
    if (database->handle)
        database->sqlite.close(database->handle);
    database->handle = NULL;
}

bool database_load(struct database *database, struct buffer *image, struct error *err)
{
    enum { WRITE_VERSION_AT = 18, READ_VERSION_AT, WITHOUT_WAL = 1 };

    if (image->size > READ_VERSION_AT)
        image->data[WRITE_VERSION_AT] = image->data[READ_VERSION_AT] = WITHOUT_WAL;
    return check(database,
                 database->sqlite.deserialize(database->handle, "main", (uint8_t *)image->data,
                                              (int64_t)image->size, (int64_t)image->size,
                                              SQLITE_DESERIALIZE_READONLY),
                 err);
}

bool database_run(struct database *database, const char *statements, struct error *err)
{
    return check(database, database->sqlite.exec(database->handle, statements, NULL, NULL, NULL),
                 err);
}

static int bind_all(const struct sqlite_library *sqlite, sqlite3_stmt *statement,
                    struct parameters parameters)
{
    int count = sqlite->bind_parameter_count(statement);
    int code = SQLITE_OK;

    for (int i = 0; i < count && code == SQLITE_OK; i++) {
        code = i < DATABASE_MAX_NUMBERS
                   ? sqlite->bind_int64(statement, i + 1, parameters.numbers[i])
                   : sqlite->bind_blob64(statement, i + 1, parameters.blob.data,
                                         parameters.blob.size, SQLITE_STATIC);
    }
    return code;
}

static int take_row(const struct sqlite_library *sqlite, sqlite3_stmt *statement,
                    struct answer *answer)
{
    int count = sqlite->column_count(statement) - (answer->blob != NULL);

    answer->is_there = true;
    for (int i = 0; i < count && i < DATABASE_MAX_NUMBERS; i++)
        answer->numbers[i] = sqlite->column_int64(statement, i);
    if (!answer->blob)
        return SQLITE_OK;

    const char *blob = sqlite->column_blob(statement, count);
    buffer_truncate(answer->blob, 0);
    if (blob)
        buffer_add(answer->blob,
                   (struct text){blob, (size_t)sqlite->column_bytes(statement, count)});
    return answer->blob->failed ? SQLITE_NOMEM : SQLITE_OK;
}

bool database_ask(struct database *database, const char *statement, struct parameters parameters,
                  struct answer *answer, struct error *err)
{
    const struct sqlite_library *sqlite = &database->sqlite;
    sqlite3_stmt *prepared = NULL;
    int code = sqlite->prepare_v2(database->handle, statement, -1, &prepared, NULL);

    if (answer)
        *answer = (struct answer){answer->blob};
    if (code == SQLITE_OK)
        code = bind_all(sqlite, prepared, parameters);
    if (code == SQLITE_OK)
        code = sqlite->step(prepared);
    if (code == SQLITE_ROW && answer)
        code = take_row(sqlite, prepared, answer);
    sqlite->finalize(prepared);
    return check(database, code, err);
}

void database_roll_back(struct database *database)
{
    database->sqlite.exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
}

bool database_lay_out(struct database *database, struct error *err)
{
    char marks[200];

    snprintf(marks, sizeof marks,
             "PRAGMA page_size = 4096; PRAGMA auto_vacuum = INCREMENTAL;"
             "PRAGMA application_id = %d; PRAGMA user_version = %d",
             FORMAT_APPLICATION_ID, FORMAT_VERSION);
    if (!database_run(database, marks, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (!database_run(database, tables[i], err))
            return false;
    }
    return true;
}

static bool check_marks(struct database *database, struct error *err)
{
    struct answer id = {0};
    struct answer version = {0};

    if (!database_ask(database, "PRAGMA application_id", (struct parameters){0}, &id, err) ||
        !database_ask(database, "PRAGMA user_version", (struct parameters){0}, &version, err)) {
        if (database->code != SQLITE_NOTADB)
            return false;
    }
    database->code = SQLITE_NOTADB;
    if (id.numbers[0] != FORMAT_APPLICATION_ID || version.numbers[0] < 1)
        return error_set(err, "it is not a tacho recording");
    if (version.numbers[0] > FORMAT_VERSION)
        return error_set(err,
                         "it is a recording of version %d, and this tacho knows only version %d: "
                         "use a newer tacho",
                         (int)version.numbers[0], FORMAT_VERSION);
    return true;
}

bool database_check(struct database *database, struct error *err)
{
    if (!check_marks(database, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        struct answer found = {0};

        if (!database_ask(database, "SELECT 1 FROM main.sqlite_master WHERE sql = CAST(?5 AS TEXT)",
                          (struct parameters){.blob = text_from(tables[i])}, &found, err))
            return false;
        if (!found.is_there)
            return error_set(err, "its tables are not those of a tacho recording");
    }
    /* A file can ask for a cache of any size. */
    return database_run(database, "PRAGMA cache_size = -256; PRAGMA mmap_size = 0", err);
}

/* SQLite takes this switch to mean that one is repairing the file. Both concern only what SQL may
 * write, and the connection cannot write. */
bool database_accept_cut(struct database *database, struct error *err)
{
    database->sqlite.db_config(database->handle, SQLITE_DBCONFIG_DEFENSIVE, 0, NULL);
    return check(
        database,
        database->sqlite.db_config(database->handle, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL),
        err);
}

bool database_has_moved(struct database *database)
{
    int has_moved = 0;

    database->sqlite.file_control(database->handle, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return has_moved;
}
