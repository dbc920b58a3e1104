target_sources(tacho_sources PRIVATE
    binary_log.c
    block_file.c
    block_log.c
    capture_writer.c
    etl_chain.c
    etl_file.c
    input.c
    lines.c
    replay.c
)
