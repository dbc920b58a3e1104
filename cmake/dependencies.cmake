# Other people's libraries, each as a target deps::NAME.

# tacho_dependency(NAME HEADER LIBRARY...) takes the first LIBRARY that it finds.
function(tacho_dependency name header)
    find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
    find_library(${name}_LIBRARY NAMES ${ARGN} REQUIRED)
    add_library(deps::${name} UNKNOWN IMPORTED)
    set_target_properties(deps::${name} PROPERTIES
                          IMPORTED_LOCATION "${${name}_LIBRARY}"
                          INTERFACE_INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIR}")
endfunction()

# tacho_loaded_dependency(NAME HEADER) takes only the header of what is loaded when first wanted.
function(tacho_loaded_dependency name header)
    find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
    add_library(deps::${name} INTERFACE IMPORTED)
    target_include_directories(deps::${name} INTERFACE ${${name}_INCLUDE_DIR})
endfunction()

tacho_dependency(uv uv.h uv libuv uv_a)
tacho_dependency(expat expat.h expat libexpat libexpatMT)
tacho_dependency(yaml yaml.h yaml)
# Static where there is a choice, so that an agent which does not use them loads nothing for them.
tacho_dependency(jansson jansson.h libjansson.a jansson)
tacho_dependency(http_parser http_parser.h libhttp_parser.a http_parser)
if(WIN32)
    tacho_dependency(zlib zlib.h libz.a zlib z)
    tacho_dependency(sqlite sqlite3.h libsqlite3.a sqlite3)
else()
    tacho_loaded_dependency(curl curl/curl.h)
    tacho_loaded_dependency(zlib zlib.h)
    tacho_loaded_dependency(sqlite sqlite3.h)
endif()
if(TACHO_TESTS)
    tacho_dependency(cmocka cmocka.h cmocka-static cmocka)
    if(NOT WIN32)
        tacho_dependency(snappy snappy-c.h snappy)
        tacho_dependency(sqlite_linked sqlite3.h sqlite3)
    endif()
endif()

# Windows looks for an imported DLL beside the program first, unless it is one of its KnownDLLs.
# tacho_delay_load(NAME) makes a target deps::NAME that loads NAME.dll at its first call instead,
# which src/os/windows/libraries.c then does from System32.
function(tacho_delay_load name)
    add_library(deps::${name} INTERFACE IMPORTED)
    if(MSVC)
        target_link_libraries(deps::${name} INTERFACE ${name} delayimp)
        target_link_options(deps::${name} INTERFACE /DELAYLOAD:${name}.dll)
        return()
    endif()
    set(stem ${PROJECT_BINARY_DIR}/delayed_${name})
    if(NOT EXISTS ${stem}.a)
        execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${name}.a
                        OUTPUT_VARIABLE library OUTPUT_STRIP_TRAILING_WHITESPACE)
        execute_process(COMMAND ${CMAKE_NM} ${library} OUTPUT_VARIABLE symbols)
        string(REGEX MATCHALL " I __imp_[A-Za-z0-9_]+" functions "${symbols}")
        string(REGEX REPLACE ";? I __imp_" "\n" functions "${functions}")
        file(WRITE ${stem}.def "LIBRARY ${name}.dll\nEXPORTS${functions}\n")
        execute_process(COMMAND ${CMAKE_DLLTOOL} --input-def ${stem}.def --output-delaylib ${stem}.a
                        WORKING_DIRECTORY ${PROJECT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
    endif()
    target_link_libraries(deps::${name} INTERFACE ${stem}.a)
endfunction()

if(WIN32)
    tacho_delay_load(iphlpapi)
    tacho_delay_load(userenv)
    tacho_delay_load(dbghelp)
    tacho_delay_load(tdh)
    target_link_libraries(deps::uv INTERFACE ws2_32 psapi deps::iphlpapi deps::userenv deps::dbghelp)
    target_compile_definitions(deps::expat INTERFACE XML_STATIC)
    target_compile_definitions(deps::yaml INTERFACE YAML_DECLARE_STATIC)
endif()
