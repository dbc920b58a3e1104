target_sources(tacho_sources PRIVATE
    ledger.c
    live_tcp.c
    sock_diag.c
)

if(TACHO_BPF)
    target_sources(tacho_sources PRIVATE probe.c probe_loader.c)
    tacho_embed_bpf(tacho_sources probe.bpf.c probe_layout.h)
else()
    target_sources(tacho_sources PRIVATE probe_absent.c)
endif()

if(TACHO_BPF AND TACHO_TESTS)
    add_library(probe_absent OBJECT probe_absent.c) # so that it is compiled and linted too
endif()
