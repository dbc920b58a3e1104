#include "sources/events/linux/bpf_library.h"

#include <dlfcn.h>
#include <string.h>

static bool find_function(void *handle, const char *name, void *pointer_address, struct error *err)
{
    void *function = dlsym(handle, name);

    memcpy(pointer_address, &function, sizeof function);
    return function || error_set(err, "this machine's libbpf lacks %s", name);
}

bool bpf_library_open(struct bpf_library *library, struct error *err)
{
    library->handle = dlopen("libbpf.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library->handle)
        return error_set(err, "cannot load %s", dlerror());

#define FIND(name) &&find_function(library->handle, #name, &library->name, err)
    if (!(true BPF_LIBRARY_FUNCTIONS(FIND)))
        return false;
#undef FIND
    /* It would write to standard error, and of attempts that are expected to fail. */
    library->libbpf_set_print(NULL);
    return true;
}

void bpf_library_close(struct bpf_library *library)
{
    if (library->handle)
        dlclose(library->handle);
    library->handle = NULL;
}
