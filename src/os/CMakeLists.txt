add_library(tacho_os STATIC
    clock.c
    file.c
    workers.c
)
target_link_libraries(tacho_os PUBLIC tacho_base deps::uv)
