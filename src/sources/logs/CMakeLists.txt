target_sources(tacho_sources PRIVATE
    block_file.c
    block_log.c
    input.c
    replay.c
)
