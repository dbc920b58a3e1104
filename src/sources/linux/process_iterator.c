#include "sources/linux/process_iterator.h"

#include "os/linux/bpf_library.h"
#include "sources/linux/process_iterator_layout.h"

#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* process_iterator.bpf.c, as cmake/bpf.cmake compiles it. */
extern const unsigned char process_iterator_bpf[];
extern const size_t process_iterator_bpf_size;

/* A filter of system calls may kill for `bpf`, and nobody has asked for this. So under one we try
 * only with a right that was handed to us by name, and not just with root's. */
static bool is_safe_to_try(void)
{
    enum { BPF_CAPABILITY = 39 };

    return prctl(PR_GET_SECCOMP) <= 0 ||
           prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_IS_SET, BPF_CAPABILITY, 0, 0) == 1;
}

static int attach(const struct bpf_library *bpf, struct bpf_object *object)
{
    struct bpf_map *settings = bpf->bpf_object__find_map_by_name(object, ".rodata");
    int processors = bpf->libbpf_num_possible_cpus();

    if (processors <= 0 || processors > PROCESS_ITERATOR_MAX_PROCESSORS ||
        bpf->bpf_map__set_initial_value(settings, &processors, sizeof processors) != 0 ||
        bpf->bpf_object__load(object) != 0)
        return -1;

    struct bpf_link *link =
        bpf->bpf_program__attach(bpf->bpf_object__find_program_by_name(object, "tacho_processes"));
    /* The link holds the program, and the program its maps. */
    int iterator = link ? fcntl(bpf->bpf_link__fd(link), F_DUPFD_CLOEXEC, 0) : -1;

    bpf->bpf_link__destroy(link);
    return iterator;
}

int process_iterator_load(void)
{
    const struct bpf_object_open_opts options = {.sz = sizeof options, .object_name = "tacho"};
    struct bpf_library bpf = {0};
    struct error err;
    int iterator = -1;

    if (bpf_is_permitted() && is_safe_to_try() && bpf_library_open(&bpf, &err)) {
        struct bpf_object *object =
            bpf.bpf_object__open_mem(process_iterator_bpf, process_iterator_bpf_size, &options);

        if (object)
            iterator = attach(&bpf, object);
        bpf.bpf_object__close(object);
    }
    bpf_library_close(&bpf);
    return iterator;
}

int process_iterator_start(int iterator)
{
    union bpf_attr request;

    memset(&request, 0, sizeof request);
    request.iter_create.link_fd = (uint32_t)iterator;
    return (int)syscall(SYS_bpf, BPF_ITER_CREATE, &request, sizeof request.iter_create);
}
