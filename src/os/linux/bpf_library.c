#include "os/linux/bpf_library.h"

#include "os/linux/library.h"

#include <linux/capability.h>
#include <malloc.h>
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

#define FUNCTION(name) {#name, offsetof(struct bpf_library, name)},

static const struct library_function functions[] = {BPF_LIBRARY_FUNCTIONS(FUNCTION){0}};

bool bpf_library_open(struct bpf_library *library, struct error *err)
{
    if (!library_load(&library->handle, "libbpf.so.1", functions, library, err))
        return error_wrap(err, "cannot load libbpf (Debian's libbpf1)");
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
    uv_dlclose(&library->handle);
}
