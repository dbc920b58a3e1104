add_library(tacho_cli STATIC
    arguments.c
    check.c
    commands.c
    doctor.c
    dump.c
    dump_tree.c
    help.c
    list.c
    pipeline.c
    run.c
    watch.c
)
target_link_libraries(tacho_cli PUBLIC tacho_web)

add_executable(tacho main.c)
target_link_libraries(tacho PRIVATE tacho_cli)
target_compile_definitions(tacho PRIVATE "TACHO_VERSION=\"${PROJECT_VERSION}\"")
set_target_properties(tacho PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS tacho)
