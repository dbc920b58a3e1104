/* Puts probe.bpf.c into the kernel, at the hooks that this kernel has. Nothing is pinned, so it all
 * goes with the process, however that ends. */
#pragma once
#include "os/linux/bpf_library.h"
#include "sources/events/linux/probe.h"
#include "sources/events/linux/probe_layout.h"

enum { PROBE_HOOKS = 8 };

struct probe_plan {
    struct probe_settings settings;
    uint64_t boot_utc_ns;
    int tables; /* the descriptor of the first array of tables */
    uint32_t ring_bytes;
};

/* Start it as `{0}`. */
struct loaded_probe {
    /* Descriptors of the maps and variables that probe.bpf.c calls so. */
    int current_tables;
    int ring;
    int boot_utc_ns;
    int lost;
    bool sees_splice;

    /* Private. */
    struct bpf_object *object;
    struct bpf_program *programs[PROBE_HOOKS]; /* NULL for those that are not in use */
    struct bpf_link *links[PROBE_HOOKS];
};

bool probe_load(struct loaded_probe *probe, const struct bpf_library *bpf,
                const struct probe_plan *plan, struct obstacle *obstacle);
void probe_unload(struct loaded_probe *probe, const struct bpf_library *bpf);

/* How often the kernel has skipped a program, because a run of it on the same processor had been
 * interrupted. */
uint64_t probe_skipped_runs(const struct loaded_probe *probe, const struct bpf_library *bpf);
