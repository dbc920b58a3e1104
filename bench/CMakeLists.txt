# What the benchmarks run beside tacho. The end-to-end tests use the allocation counter too.

add_executable(floor floor.c)
add_executable(sleepers sleepers.c)
add_executable(tcp_calls tcp_calls.c)
add_library(allocation_counter MODULE allocation_counter.c)

add_executable(many_series many_series.c)
target_link_libraries(many_series PRIVATE tacho::static)

find_package(ZLIB REQUIRED)
add_executable(perfblock perfblock.c ../tests/unit/support/fake_block.c)
target_include_directories(perfblock PRIVATE ../tests/unit)
target_link_libraries(perfblock PRIVATE tacho_formats ZLIB::ZLIB)

add_executable(query_events query_events.c)
target_link_libraries(query_events PRIVATE tacho_query)

# The soak runs the agent of the tests of faults, which looks for its application here.
if(NOT TACHO_TESTS)
    add_executable(small_app ../tests/programs/small_app.c)
    target_link_libraries(small_app PRIVATE tacho::static)
    set_target_properties(small_app PROPERTIES RUNTIME_OUTPUT_DIRECTORY ../tests/programs)
endif()
