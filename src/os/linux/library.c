#include "os/linux/library.h"

bool library_load(uv_lib_t *handle, const char *file, const struct library_function *functions,
                  void *table, struct error *err)
{
    int status = uv_dlopen(file, handle);

    for (; status == 0 && functions->name; functions++)
        status = uv_dlsym(handle, functions->name, (void **)((char *)table + functions->offset));
    if (status == 0)
        return true;
    error_format(err, "%s", uv_dlerror(handle));
    uv_dlclose(handle);
    return false;
}
