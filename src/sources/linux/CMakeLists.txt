target_sources(tacho_sources PRIVATE
    census.c
    checks.c
    cpus.c
    diskstats.c
    logical_disk.c
    logical_disk_volumes.c
    memory.c
    mount_prober.c
    mount_survey.c
    mount_table.c
    network_interface.c
    paging_file.c
    physical_disk.c
    pressure.c
    proc_file.c
    proc_source.c
    process.c
    process_files.c
    process_io.c
    process_parts.c
    process_roll.c
    process_table.c
    processor.c
    registry.c
    roster.c
    sources.c
    system.c
    transport.c
)

if(TACHO_BPF)
    target_sources(tacho_sources PRIVATE process_iterator.c)
    tacho_embed_bpf(tacho_sources process_iterator.bpf.c process_iterator_layout.h)
else()
    target_sources(tacho_sources PRIVATE process_iterator_absent.c)
endif()

if(TACHO_BPF AND TACHO_TESTS)
    add_library(process_iterator_absent OBJECT process_iterator_absent.c) # compiled and linted too
endif()
