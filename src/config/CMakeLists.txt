add_library(tacho_config STATIC
    options.c
    settings.c
)
target_link_libraries(tacho_config PUBLIC tacho_model tacho_os PRIVATE deps::expat deps::yaml)
