#include "os/linux/bpf_library.h"

#include <dlfcn.h>
#include <linux/capability.h>
#include <malloc.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Asked first, so that an ordinary user's agent never loads libbpf. */
bool bpf_is_permitted(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};

    syscall(SYS_capget, &header, sets);

    uint64_t held = (uint64_t)sets[1].effective << 32 | sets[0].effective;
    return (held >> CAP_SYS_ADMIN & 1) || (held >> CAP_BPF & held >> CAP_PERFMON & 1);
}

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
#ifdef __GLIBC__
    /* libbpf reads all the kernel's types, and frees them. Unless this threshold is set, glibc
     * then raises it, and keeps those 12 MiB for good. */
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
#endif
    return true;
}

void bpf_library_close(struct bpf_library *library)
{
    if (library->handle)
        dlclose(library->handle);
    library->handle = NULL;
}
