add_library(tacho_formats STATIC
    blg.c
    blg_hosts.c
    blg_layout.c
    blg_sample.c
    capture.c
    columns.c
    dotnet_ipc.c
    etl.c
    etw/catalog.c
    etw/descriptions.c
    etw/known.c
    etw/payload.c
    etw/scalar.c
    json_event.c
    nettrace.c
    nettrace_blocks.c
    nettrace_fields.c
    nettrace_kind.c
    nettrace_queue.c
    nettrace_runtime.c
    perf_block.c
    perf_decoder.c
    perf_namer.c
    perf_names.c
    perf_rows.c
    perf_schemas.c
    protobuf.c
    sheet.c
    sheet_time.c
    snappy.c
    time_zone.c
    xpress.c
)
target_link_libraries(tacho_formats PUBLIC tacho_model tacho_os)
target_link_libraries(tacho_formats PRIVATE deps::jansson)
