# Every fuzz_NAME.c is a program. Without libFuzzer it only replays the files that it is given.

add_library(fuzz_support STATIC harness.c play.c)
target_link_libraries(fuzz_support PUBLIC unit_support)
if(TACHO_FUZZ)
    target_link_options(fuzz_support PUBLIC -fsanitize=fuzzer)
    # Comparisons in loops over characters and cells teach it nothing, and take half the time.
    foreach(library tacho_base tacho_model fuzz_support)
        target_compile_options(${library} PRIVATE -fno-sanitize-coverage=trace-cmp)
    endforeach()
else()
    target_sources(fuzz_support PRIVATE main.c)
endif()

file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)
foreach(source IN LISTS sources)
    get_filename_component(target ${source} NAME_WE)
    add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE fuzz_support)
endforeach()
