add_library(tacho_formats STATIC
    capture.c
    perf_block.c
    perf_decoder.c
    perf_namer.c
    perf_names.c
    perf_rows.c
    perf_schemas.c
    protobuf.c
    snappy.c
)
target_link_libraries(tacho_formats PUBLIC tacho_model tacho_os)
