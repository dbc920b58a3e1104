target_sources(tacho_sources PRIVATE
    binary_log.c
    block_file.c
    block_log.c
    capture_writer.c
    etl_chain.c
    etl_file.c
    grid.c
    input.c
    input_follow.c
    input_refuse.c
    input_seek.c
    json_log.c
    lines.c
    recording_log.c
    replay.c
    sample_rows.c
    text_header.c
    text_log.c
    text_style.c
    trace_log.c
)
target_link_libraries(tacho_sources PRIVATE deps::jansson)
