target_sources(tacho_sources PRIVATE
    json_lines.c
    streams.c
    synthetic.c
    synthetic_source.c
    tally.c
    watcher.c
)

add_subdirectory(etw)
