target_sources(tacho_sources PRIVATE
    cpus.c
    diskstats.c
    memory.c
    network_interface.c
    paging_file.c
    physical_disk.c
    pressure.c
    proc_file.c
    proc_source.c
    processor.c
    registry.c
    roster.c
    sources.c
    system.c
    transport.c
)
