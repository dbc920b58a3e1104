# libtacho, static and shared, and what lets other projects find it once it is installed.

set(sources
    count.c
    declaration.c
    instance.c
    reason.c
    segment.c
    setup/registration.c
    ${TACHO_OS}/clock.c
    ${TACHO_OS}/lease.c
    ${TACHO_OS}/publication.c
)
if(WIN32)
    set(system_libraries -ladvapi32)
    set(exported "__declspec(dllexport)")
else()
    list(APPEND sources linux/visit.c)
    set(system_libraries -pthread) # part of libc itself from glibc 2.34 on
    set(exported "__attribute__((visibility(\"default\")))")
endif()

if(NOT MSVC)
    # A counting call fits one cache line, if it starts at the beginning of one.
    set_source_files_properties(count.c PROPERTIES COMPILE_OPTIONS -falign-functions=64)
endif()

# libtacho carries the provider DLL, which is therefore built on all of libtacho but that.
add_library(tacho_core STATIC ${sources})
target_include_directories(tacho_core PRIVATE ${TACHO_OS} PUBLIC .)
target_link_libraries(tacho_core PRIVATE $<IF:$<BOOL:${WIN32}>,advapi32,-pthread>)

list(APPEND sources install.c setup/${TACHO_OS}/setup.c)
if(WIN32)
    list(APPEND sources
        setup/windows/elevation.c
        setup/windows/files.c
        setup/windows/names.c
        setup/windows/system.c
        $<TARGET_OBJECTS:tacho_provider_dll>
    )
endif()

foreach(linkage static shared)
    string(TOUPPER ${linkage} type)
    add_library(tacho_${linkage} ${type} ${sources})
    add_library(tacho::${linkage} ALIAS tacho_${linkage})
    target_include_directories(tacho_${linkage} PRIVATE ${TACHO_OS}
                               PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
    target_link_libraries(tacho_${linkage} PRIVATE $<IF:$<BOOL:${WIN32}>,advapi32,-pthread>)
    set_target_properties(tacho_${linkage} PROPERTIES OUTPUT_NAME tacho EXPORT_NAME ${linkage}
                          POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
endforeach()
target_compile_definitions(tacho_shared PRIVATE "TACHO_API=${exported}")
set_target_properties(tacho_shared PROPERTIES SOVERSION 1)
if(MSVC)
    # tacho.lib is the DLL's import library.
    set_target_properties(tacho_static PROPERTIES OUTPUT_NAME tacho_static)
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(tacho-config-version.cmake COMPATIBILITY AnyNewerVersion)

# The paths are relative to the file itself, so they hold for any prefix.
file(RELATIVE_PATH to_includes ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(tacho.pc.in tacho.pc @ONLY)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/tacho)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME libtacho)
install(TARGETS tacho_static tacho_shared EXPORT targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES tacho.h TYPE INCLUDE)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tacho.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(EXPORT targets NAMESPACE tacho:: FILE tacho-targets.cmake DESTINATION ${package})
install(FILES tacho-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/tacho-config-version.cmake
        DESTINATION ${package})
