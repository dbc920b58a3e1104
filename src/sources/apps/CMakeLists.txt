# The reader is a library of its own, without libuv, since the provider DLL links it too.
add_library(tacho_apps STATIC
    app_object.c
    app_reader.c
    copy.c
    shown.c
    ${TACHO_OS}/folder.c
)
target_link_libraries(tacho_apps PUBLIC tacho_model tacho_core)
if(WIN32)
    target_link_libraries(tacho_apps PRIVATE tacho_win32 ntdll)
endif()

target_sources(tacho_sources PRIVATE apps.c apps_check.c)
target_link_libraries(tacho_sources PUBLIC tacho_apps)
