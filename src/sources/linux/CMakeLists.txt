target_sources(tacho_sources PRIVATE
    diskstats.c
    proc_file.c
    sources.c
)
