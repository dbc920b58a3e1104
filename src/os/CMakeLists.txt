add_library(tacho_os STATIC
    ${TACHO_OS}/code_page.c
    clock.c
    file.c
    workers.c
    ${TACHO_OS}/datagram.c
)
target_link_libraries(tacho_os PUBLIC tacho_base deps::uv)

if(WIN32)
    target_sources(tacho_os PRIVATE
        windows/win32.c
    )
endif()
