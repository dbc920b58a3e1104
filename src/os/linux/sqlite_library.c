#include "os/sqlite_library.h"

#include <stddef.h>

#define SYMBOL(result, name, ...) {"sqlite3_" #name, offsetof(struct sqlite_library, name)},

static const struct {
    const char *name;
    size_t offset;
} symbols[] = {SQLITE_LIBRARY_FUNCTIONS(SYMBOL)};

bool sqlite_library_open(struct sqlite_library *sqlite, struct error *err)
{
    uv_lib_t handle;
    int status = uv_dlopen("libsqlite3.so.0", &handle);

    for (size_t i = 0; status == 0 && i < COUNT_OF(symbols); i++)
        status = uv_dlsym(&handle, symbols[i].name, (void **)((char *)sqlite + symbols[i].offset));
    sqlite->lockless_vfs = "unix-none";
    if (status == 0)
        return true;
    error_format(err, "cannot load SQLite (Debian's libsqlite3-0): %s", uv_dlerror(&handle));
    uv_dlclose(&handle);
    return false;
}
