target_sources(tacho_sources PRIVATE
    decoder.c
    etl_stream.c
    manifest.c
    process_names.c
    record_queue.c
    wish.c
)
