target_sources(tacho_sources PRIVATE
    checks.c
    counters.c
    native/logical_disk.c
    native/memory.c
    native/network_interface.c
    native/nt.c
    native/process.c
    native/processor.c
    native/provider.c
    native/system.c
    pdh/library.c
    pdh/object.c
    pdh/provider.c
    perflib.c
    process_labels.c
    registry.c
    services.c
    sources.c
)
target_link_libraries(tacho_sources PRIVATE deps::iphlpapi ntdll)
