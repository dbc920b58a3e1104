#include "os/sqlite_library.h"

#include "os/linux/library.h"

#define FUNCTION(result, name, ...) {"sqlite3_" #name, offsetof(struct sqlite_library, name)},

static const struct library_function functions[] = {SQLITE_LIBRARY_FUNCTIONS(FUNCTION){0}};

bool sqlite_library_open(struct sqlite_library *sqlite, struct error *err)
{
    uv_lib_t handle;

    sqlite->lockless_vfs = "unix-none";
    return library_load(&handle, "libsqlite3.so.0", functions, sqlite, err) ||
           error_wrap(err, "cannot load SQLite (Debian's libsqlite3-0)");
}
