add_library(tacho_os STATIC
    clock.c
    disk.c
    file.c
    log_file.c
    new_file.c
    progress.c
    quote.c
    scratch.c
    signals.c
    workers.c
    zone.c
    ${TACHO_OS}/browser.c
    ${TACHO_OS}/code_page.c
    ${TACHO_OS}/console.c
    ${TACHO_OS}/datagram.c
    ${TACHO_OS}/disk.c
    ${TACHO_OS}/http_client.c
    ${TACHO_OS}/pipe.c
    ${TACHO_OS}/service.c
    ${TACHO_OS}/signals.c
    ${TACHO_OS}/sqlite_library.c
    ${TACHO_OS}/stream.c
    ${TACHO_OS}/terminal.c
    ${TACHO_OS}/zlib_library.c
    ${TACHO_OS}/zone.c
)
target_link_libraries(tacho_os PUBLIC tacho_base deps::sqlite deps::uv deps::zlib)

if(WIN32)
    target_sources(tacho_os PRIVATE
        windows/authorities.c
        windows/libraries.c
        windows/protected_folder.c
        windows/service_host.c
        windows/service_setup.c
    )
    # Apart, for what must do without libuv.
    add_library(tacho_win32 STATIC windows/win32.c)
    target_link_libraries(tacho_win32 PUBLIC tacho_base)
    target_link_libraries(tacho_os PUBLIC tacho_win32)
else()
    target_sources(tacho_os PRIVATE
        linux/command.c
        linux/library.c
    )
    tacho_read_as_c_string(${PROJECT_SOURCE_DIR}/packaging/linux/tacho.service unit)
    file(CONFIGURE OUTPUT unit.inc CONTENT "@unit@\n" @ONLY)
    target_include_directories(tacho_os PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(tacho_os PRIVATE deps::curl ${CMAKE_DL_LIBS})
endif()

if(TACHO_BPF)
    target_sources(tacho_os PRIVATE linux/bpf_library.c)
    target_include_directories(tacho_os SYSTEM PUBLIC ${bpf_INCLUDE_DIR})
endif()
