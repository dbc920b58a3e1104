/* The functions of libbpf that tacho calls. It is loaded only when they are wanted. */
#pragma once
#include "base/error.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <uv.h>

#define BPF_LIBRARY_FUNCTIONS(X)        \
    X(libbpf_num_possible_cpus)         \
    X(libbpf_set_print)                 \
    X(btf__load_vmlinux_btf)            \
    X(btf__find_by_name)                \
    X(btf__free)                        \
    X(bpf_object__open_mem)             \
    X(bpf_object__find_map_by_name)     \
    X(bpf_object__find_program_by_name) \
    X(bpf_object__load)                 \
    X(bpf_object__close)                \
    X(bpf_program__set_autoload)        \
    X(bpf_program__attach)              \
    X(bpf_program__fd)                  \
    X(bpf_link__fd)                     \
    X(bpf_link__destroy)                \
    X(bpf_map__set_initial_value)       \
    X(bpf_map__set_inner_map_fd)        \
    X(bpf_map__set_max_entries)         \
    X(bpf_map__fd)                      \
    X(bpf_map_create)                   \
    X(bpf_map_lookup_elem)              \
    X(bpf_map_update_elem)              \
    X(bpf_obj_get_info_by_fd)           \
    X(ring_buffer__new)                 \
    X(ring_buffer__consume)             \
    X(ring_buffer__free)

struct bpf_library {
#define DECLARE(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    BPF_LIBRARY_FUNCTIONS(DECLARE)
#undef DECLARE
    uv_lib_t handle; /* private */
};

/* Whether we have the capabilities that a tracing program takes. */
bool bpf_is_permitted(void);

/* Start it as `{0}`, and close it even after a failure. */
bool bpf_library_open(struct bpf_library *library, struct error *err);
void bpf_library_close(struct bpf_library *library);
