# What the benchmarks run beside tacho. The end-to-end tests use the allocation counter too.

add_executable(floor floor.c)
add_library(allocation_counter MODULE allocation_counter.c)
