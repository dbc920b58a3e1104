add_library(tacho_cli STATIC
    arguments.c
    check.c
    commands.c
    convert.c
    doctor.c
    dump.c
    dump_tree.c
    file_flags.c
    help.c
    info.c
    list.c
    pipeline.c
    provider.c
    query.c
    record.c
    report.c
    run.c
    service.c
    service_config.c
    service_install.c
    service_run.c
    view.c
    watch.c
)
target_link_libraries(tacho_cli PUBLIC tacho_web tacho::static)

add_executable(tacho main.c)
target_link_libraries(tacho PRIVATE tacho_cli)
target_compile_definitions(tacho PRIVATE "TACHO_VERSION=\"${PROJECT_VERSION}\"")
set_target_properties(tacho PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(WIN32)
    configure_file(${PROJECT_SOURCE_DIR}/packaging/windows/tacho.rc.in tacho.rc @ONLY)
    target_sources(tacho PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/tacho.rc)
    set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/tacho.rc PROPERTIES
                                OBJECT_DEPENDS ${PROJECT_SOURCE_DIR}/packaging/windows/tacho.manifest)
    target_link_options(tacho PRIVATE $<$<BOOL:${MSVC}>:/MANIFEST:NO>)
endif()
install(TARGETS tacho)
