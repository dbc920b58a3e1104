cmake_minimum_required(VERSION 3.20)
project(tacho VERSION 0.1.0 LANGUAGES C)
if(WIN32)
    enable_language(RC)
endif()

option(TACHO_TESTS "Build the unit tests and what the end-to-end tests need" OFF)
option(TACHO_BENCH "Build what the benchmarks need" OFF)
option(TACHO_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TACHO_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(GNUInstallDirs)

add_subdirectory(lib)
add_subdirectory(src)
if(WIN32)
    add_subdirectory(packaging/windows)
endif()

if(TACHO_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

if((TACHO_BENCH OR TACHO_TESTS) AND NOT WIN32 AND NOT TACHO_SANITIZE)
    add_subdirectory(bench)
endif()
