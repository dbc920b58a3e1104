/* Not every Windows has an SQLite of its own, so the program holds one. */
#include "os/sqlite_library.h"

#define FUNCTION(result, name, ...) sqlite3_##name,

bool sqlite_library_open(struct sqlite_library *sqlite, struct error *err)
{
    (void)err;
    *sqlite = (struct sqlite_library){SQLITE_LIBRARY_FUNCTIONS(FUNCTION) "win32-none"};
    return true;
}
