target_sources(tacho_sources PRIVATE
    block_file.c
    block_log.c
    capture_writer.c
    input.c
    lines.c
    replay.c
)
