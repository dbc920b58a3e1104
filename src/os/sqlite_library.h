/* The functions of SQLite that tacho calls. Linux loads them only when they are wanted. */
#pragma once
#include "base/error.h"

#include <sqlite3.h>
#include <uv.h>

/* X(result, name without sqlite3_, parameters…) */
#define SQLITE_LIBRARY_FUNCTIONS(X)                                                                \
    X(int, open_v2, const char *, sqlite3 **, int, const char *)                                   \
    X(int, close, sqlite3 *)                                                                       \
    X(int, db_config, sqlite3 *, int, ...)                                                         \
    X(int, limit, sqlite3 *, int, int)                                                             \
    X(int, busy_timeout, sqlite3 *, int)                                                           \
    X(int, file_control, sqlite3 *, const char *, int, void *)                                     \
    X(int, deserialize, sqlite3 *, const char *, unsigned char *, sqlite3_int64, sqlite3_int64,    \
      unsigned)                                                                                    \
    X(int, exec, sqlite3 *, const char *, int (*)(void *, int, char **, char **), void *, char **) \
    X(int, prepare_v2, sqlite3 *, const char *, int, sqlite3_stmt **, const char **)               \
    X(int, bind_parameter_count, sqlite3_stmt *)                                                   \
    X(int, bind_int64, sqlite3_stmt *, int, sqlite3_int64)                                         \
    X(int, bind_blob64, sqlite3_stmt *, int, const void *, sqlite3_uint64, void (*)(void *))       \
    X(int, step, sqlite3_stmt *)                                                                   \
    X(int, column_count, sqlite3_stmt *)                                                           \
    X(sqlite3_int64, column_int64, sqlite3_stmt *, int)                                            \
    X(const void *, column_blob, sqlite3_stmt *, int)                                              \
    X(int, column_bytes, sqlite3_stmt *, int)                                                      \
    X(int, finalize, sqlite3_stmt *)                                                               \
    X(const char *, errstr, int)

struct sqlite_library {
#define SQLITE_LIBRARY_FIELD(result, name, ...) result (*(name))(__VA_ARGS__);
    SQLITE_LIBRARY_FUNCTIONS(SQLITE_LIBRARY_FIELD)
#undef SQLITE_LIBRARY_FIELD
    const char *lockless_vfs; /* the name of the file system layer that takes no locks */
};

/* Any thread. The library stays loaded: it knows which files the process has locked. */
bool sqlite_library_open(struct sqlite_library *sqlite, struct error *err);
