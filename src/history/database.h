/* A connection to a recording's SQLite file, with the settings that make a stranger's safe. It
 * belongs to one thread at a time, and every call can block. Errors do not name the file. */
#pragma once
#include "base/buffer.h"
#include "base/bytes.h"
#include "os/sqlite_library.h"

enum database_access {
    DATABASE_CREATE,
    DATABASE_WRITE,
    DATABASE_READ,
    /* For what SQLite cannot lock without leave to write, and so nobody is writing: */
    DATABASE_READ_UNLOCKED, /* a file and its -wal */
    DATABASE_READ_FROZEN,   /* a file alone */
    DATABASE_MEMORY,        /* for database_load */
};

/* Start one as `{0}`. */
struct database {
    int code; /* SQLite's for the last failure, such as SQLITE_FULL */

    /* Private. */
    struct sqlite_library sqlite;
    sqlite3 *handle;
};

enum { DATABASE_MAX_NUMBERS = 4 };

/* The values of ?1 to ?4, and of ?5. */
struct parameters {
    int64_t numbers[DATABASE_MAX_NUMBERS];
    struct text blob;
};

/* The first row of a result. */
struct answer {
    struct buffer *blob; /* if not NULL, takes the last column in place of what it held */
    bool is_there;
    int64_t numbers[DATABASE_MAX_NUMBERS];
};

/* Close it either way. */
bool database_open(struct database *database, const char *path, enum database_access access,
                   struct error *err);
void database_close(struct database *database);
/* The image must outlive the connection. */
bool database_load(struct database *database, struct buffer *image, struct error *err);

bool database_run(struct database *database, const char *statements, struct error *err);
/* One statement. The answer may be NULL. */
bool database_ask(struct database *database, const char *statement, struct parameters parameters,
                  struct answer *answer, struct error *err);
/* Ends a transaction, if there is one, and keeps the code of the failure. */
void database_roll_back(struct database *database);

/* Makes a new file a recording, without rounds. */
bool database_lay_out(struct database *database, struct error *err);
/* Fails with SQLITE_NOTADB unless it is a recording of this version. */
bool database_check(struct database *database, struct error *err);
/* For reading: goes on with a file that is shorter than it says, as far as its pages are there. */
bool database_accept_cut(struct database *database, struct error *err);
/* Whether the file was deleted or renamed since it was opened. */
bool database_has_moved(struct database *database);
