# The counter DLL. All but its entry points is portable, and is tested on every system.
add_library(tacho_provider STATIC EXCLUDE_FROM_ALL block.c query.c served.c)
target_include_directories(tacho_provider PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tacho_provider PUBLIC tacho_apps)

if(WIN32)
    add_library(provider MODULE dll.c)
    target_link_libraries(provider PRIVATE tacho_provider)
    set_target_properties(provider PROPERTIES PREFIX "")
    # Without a time stamp, an unchanged DLL is not installed again.
    target_link_options(provider PRIVATE "$<$<BOOL:${MINGW}>:-s;-Wl,--no-insert-timestamp>")

    # libtacho carries it.
    add_library(tacho_provider_dll OBJECT)
    tacho_embed_bytes(tacho_provider_dll tacho_provider_dll $<TARGET_FILE:provider>)
endif()
