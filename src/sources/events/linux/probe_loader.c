#include "sources/events/linux/probe_loader.h"

#include <errno.h>

/* probe.bpf.c, as cmake/bpf.cmake compiles it. */
extern const unsigned char probe_bpf[];
extern const size_t probe_bpf_size;

enum hook_kind {
    HOOK_TRACEPOINT, /* the cheapest, where the kernel has them */
    HOOK_FUNCTION,   /* in their place */
    HOOK_SPLICE,     /* beside either, for the calls that pass neither */
};

static const struct hook {
    const char *program;
    const char *target; /* its name in the kernel's BTF */
    enum hook_kind kind;
} hooks[PROBE_HOOKS] = {
    {"tacho_send", "btf_trace_sock_send_length", HOOK_TRACEPOINT},
    {"tacho_recv", "btf_trace_sock_recv_length", HOOK_TRACEPOINT},
    {"tacho_send4", "inet_sendmsg", HOOK_FUNCTION},
    {"tacho_recv4", "inet_recvmsg", HOOK_FUNCTION},
    {"tacho_send6", "inet6_sendmsg", HOOK_FUNCTION},
    {"tacho_recv6", "inet6_recvmsg", HOOK_FUNCTION},
    {"tacho_splice", "tcp_splice_read", HOOK_SPLICE},
    {"tacho_sendpage", "inet_sendpage", HOOK_SPLICE},
};

static bool choose_hooks(const struct bpf_library *bpf, bool *is_wanted, struct obstacle *obstacle)
{
    struct btf *types = bpf->btf__load_vmlinux_btf();

    if (!types) {
        obstacle->repair = "use a kernel that was built with CONFIG_DEBUG_INFO_BTF";
        return error_set(&obstacle->cause, "this kernel has no BTF, the description of its types");
    }

    bool has_tracepoints = bpf->btf__find_by_name(types, hooks[0].target) > 0;
    for (size_t i = 0; i < PROBE_HOOKS; i++) {
        /* A missing function must fail the load: without it, a part of the traffic is unseen. */
        is_wanted[i] = hooks[i].kind == HOOK_FUNCTION
                           ? !has_tracepoints
                           : bpf->btf__find_by_name(types, hooks[i].target) > 0;
    }
    bpf->btf__free(types);
    return true;
}

static struct bpf_map *map_named(const struct loaded_probe *probe, const struct bpf_library *bpf,
                                 const char *name)
{
    return bpf->bpf_object__find_map_by_name(probe->object, name);
}

static bool load(struct loaded_probe *probe, const struct bpf_library *bpf,
                 const struct probe_plan *plan, const bool *is_wanted, struct error *err)
{
    const struct bpf_object_open_opts options = {.sz = sizeof options, .object_name = "tacho"};

    probe->object = bpf->bpf_object__open_mem(probe_bpf, probe_bpf_size, &options);
    if (!probe->object)
        return error_errno(err, errno, "libbpf cannot read the program");

    for (size_t i = 0; i < PROBE_HOOKS; i++) {
        struct bpf_program *program =
            bpf->bpf_object__find_program_by_name(probe->object, hooks[i].program);

        bpf->bpf_program__set_autoload(program, is_wanted[i]);
        probe->programs[i] = is_wanted[i] ? program : NULL;
    }

    struct bpf_map *current_tables = map_named(probe, bpf, "current_tables");
    struct bpf_map *ring = map_named(probe, bpf, "ring");
    struct bpf_map *settings = map_named(probe, bpf, ".rodata");
    struct bpf_map *boot_utc_ns = map_named(probe, bpf, ".data");
    if (bpf->bpf_map__set_initial_value(settings, &plan->settings, sizeof plan->settings) != 0 ||
        bpf->bpf_map__set_initial_value(boot_utc_ns, &plan->boot_utc_ns, sizeof(uint64_t)) != 0 ||
        bpf->bpf_map__set_max_entries(ring, plan->ring_bytes) != 0 ||
        bpf->bpf_map__set_inner_map_fd(current_tables, plan->tables) != 0 ||
        bpf->bpf_object__load(probe->object) != 0)
        return error_errno(err, errno, "the kernel does not take the program");

    probe->current_tables = bpf->bpf_map__fd(current_tables);
    probe->ring = bpf->bpf_map__fd(ring);
    probe->boot_utc_ns = bpf->bpf_map__fd(boot_utc_ns);
    probe->lost = bpf->bpf_map__fd(map_named(probe, bpf, ".bss"));
    return true;
}

static bool attach(struct loaded_probe *probe, const struct bpf_library *bpf,
                   const struct probe_plan *plan, struct error *err)
{
    if (bpf->bpf_map_update_elem(probe->current_tables, &(uint32_t){0}, &plan->tables, BPF_ANY) !=
        0)
        return error_errno(err, errno, "cannot give the program its tables");
    for (size_t i = 0; i < PROBE_HOOKS; i++) {
        if (probe->programs[i] && !(probe->links[i] = bpf->bpf_program__attach(probe->programs[i])))
            return error_errno(err, errno, "cannot attach to %s", hooks[i].target);
    }
    return true;
}

static bool try_hooks(struct loaded_probe *probe, const struct bpf_library *bpf,
                      const struct probe_plan *plan, const bool *is_wanted, struct error *err)
{
    if (load(probe, bpf, plan, is_wanted, err) && attach(probe, bpf, plan, err))
        return true;
    probe_unload(probe, bpf);
    return false;
}

bool probe_load(struct loaded_probe *probe, const struct bpf_library *bpf,
                const struct probe_plan *plan, struct obstacle *obstacle)
{
    bool is_wanted[PROBE_HOOKS];

    if (!choose_hooks(bpf, is_wanted, obstacle))
        return false;
    if (try_hooks(probe, bpf, plan, is_wanted, &obstacle->cause)) {
        probe->sees_splice = true;
        return true;
    }

    /* Some kernels let a program at their tracepoints, but not at their functions. */
    for (size_t i = 0; i < PROBE_HOOKS; i++)
        is_wanted[i] = is_wanted[i] && hooks[i].kind != HOOK_SPLICE;
    return try_hooks(probe, bpf, plan, is_wanted, &obstacle->cause);
}

void probe_unload(struct loaded_probe *probe, const struct bpf_library *bpf)
{
    if (!probe->object)
        return;
    for (size_t i = 0; i < PROBE_HOOKS; i++)
        bpf->bpf_link__destroy(probe->links[i]);
    bpf->bpf_object__close(probe->object);
    *probe = (struct loaded_probe){0};
}

uint64_t probe_skipped_runs(const struct loaded_probe *probe, const struct bpf_library *bpf)
{
    uint64_t skipped = 0;

    for (size_t i = 0; i < PROBE_HOOKS; i++) {
        struct bpf_prog_info info = {0};
        uint32_t size = sizeof info;

        if (probe->programs[i] && bpf->bpf_obj_get_info_by_fd(
                                      bpf->bpf_program__fd(probe->programs[i]), &info, &size) == 0)
            skipped += info.recursion_misses;
    }
    return skipped;
}
