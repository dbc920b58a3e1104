add_library(tacho_sources STATIC
    diagnosis.c
    findings.c
    source.c
)
target_link_libraries(tacho_sources PUBLIC tacho_config tacho_formats tacho_history tacho_query)

add_subdirectory(apps)
add_subdirectory(dotnet)
add_subdirectory(events)
add_subdirectory(logs)
add_subdirectory(windows/portable)
add_subdirectory(${TACHO_OS})
add_subdirectory(events/${TACHO_OS})
