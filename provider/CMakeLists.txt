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
    set(script ${PROJECT_SOURCE_DIR}/cmake/embed_bytes.cmake)
    add_custom_command(OUTPUT provider_dll.c DEPENDS provider ${script}
                       COMMAND ${CMAKE_COMMAND} -DINPUT=$<TARGET_FILE:provider>
                               -DOUTPUT=provider_dll.c -DNAME=tacho_provider_dll
                               -DHEADER=setup/windows/provider_dll.h -P ${script})
    add_library(tacho_provider_dll OBJECT ${CMAKE_CURRENT_BINARY_DIR}/provider_dll.c)
    target_include_directories(tacho_provider_dll PRIVATE ${PROJECT_SOURCE_DIR}/lib)
endif()
