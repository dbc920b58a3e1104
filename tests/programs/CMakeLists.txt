# Applications that the tests run beside tacho.

add_executable(small_app small_app.c)
target_link_libraries(small_app PRIVATE tacho::static)
if(NOT WIN32)
    add_executable(busy_app busy_app.c)
    target_link_libraries(busy_app PRIVATE tacho::static)
    add_library(clock_shift MODULE clock_shift.c)
endif()

add_executable(counter_reference counter_reference.c)
target_link_libraries(counter_reference PRIVATE tacho_agent)
