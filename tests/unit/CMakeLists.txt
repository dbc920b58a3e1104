# Every unit/FOLDER/test_NAME.c is a program, and the test FOLDER/NAME. Tests of one system's code
# lie in a folder of its name.

file(GLOB support CONFIGURE_DEPENDS support/*.c sources/${TACHO_OS}/rig.c
    sources/*/${TACHO_OS}/rig.c)
add_library(unit_support STATIC ${support})
target_include_directories(unit_support PUBLIC .)
target_link_libraries(unit_support PUBLIC tacho_cli tacho_provider deps::cmocka)
target_compile_definitions(unit_support PUBLIC "TESTS_FOLDER=\"${PROJECT_SOURCE_DIR}/tests\"")

file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS sources)
    if(source MATCHES "/(linux|windows)/" AND NOT source MATCHES "/${TACHO_OS}/")
        continue()
    endif()
    string(REGEX REPLACE "test_([a-z0-9_]+)\\.c$" "\\1" name ${source})
    string(REPLACE "/" "_" target "test_${name}")
    add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE unit_support)
    add_test(NAME ${name} COMMAND ${target})
endforeach()

if(TARGET deps::snappy)
    target_link_libraries(test_formats_linux_snappy PRIVATE deps::snappy)
endif()
if(TARGET deps::sqlite_linked)
    target_link_libraries(test_query_linux_against_sqlite PRIVATE deps::sqlite_linked)
endif()
