add_library(tacho_os STATIC
    clock.c
    file.c
    log_file.c
    signals.c
    workers.c
    ${TACHO_OS}/code_page.c
    ${TACHO_OS}/console.c
    ${TACHO_OS}/datagram.c
    ${TACHO_OS}/signals.c
)
target_link_libraries(tacho_os PUBLIC tacho_base deps::uv)

if(WIN32)
    target_sources(tacho_os PRIVATE
        windows/win32.c
    )
endif()
