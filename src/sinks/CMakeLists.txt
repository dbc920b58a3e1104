add_library(tacho_sinks STATIC
    sink.c
)
target_link_libraries(tacho_sinks PUBLIC tacho_config)
