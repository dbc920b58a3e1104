target_sources(tacho_sources PRIVATE
    ledger.c
    live_tcp.c
    sock_diag.c
)

include(${PROJECT_SOURCE_DIR}/cmake/bpf.cmake)
if(TACHO_BPF)
    target_sources(tacho_sources PRIVATE bpf_library.c probe.c probe_loader.c)
    tacho_embed_bpf(tacho_sources probe.bpf.c probe_layout.h)
else()
    target_sources(tacho_sources PRIVATE probe_absent.c)
endif()

if(TACHO_BPF AND TACHO_TESTS)
    add_library(probe_absent OBJECT probe_absent.c) # so that it is compiled and linted too
endif()
