# eBPF programs, which clang compiles whatever compiles the rest. libbpf is loaded when it is
# wanted, so only its headers are needed here.

find_program(bpf_CLANG clang)
find_path(bpf_INCLUDE_DIR bpf/libbpf_version.h)
set(bpf_FOUND OFF)
if(bpf_CLANG AND bpf_INCLUDE_DIR)
    file(STRINGS ${bpf_INCLUDE_DIR}/bpf/libbpf_version.h bpf_major REGEX "MAJOR_VERSION [1-9]")
    if(bpf_major)
        set(bpf_FOUND ON)
    endif()
endif()

include(CMakeDependentOption)
cmake_dependent_option(TACHO_BPF "Count live TCP bytes and find changed processes with eBPF" ON bpf_FOUND OFF)
if(NOT bpf_FOUND)
    message(STATUS "No clang, or no headers of libbpf 1.0 or later: building without eBPF")
endif()

# tacho_embed_bpf(TARGET NAME.bpf.c HEADER...) embeds the compiled object as NAME_bpf.
function(tacho_embed_bpf target file)
    cmake_path(GET file STEM LAST_ONLY name)
    set(folder ${PROJECT_BINARY_DIR}/bpf/${name})
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    string(REPLACE "_ENDIAN" "" order ${CMAKE_C_BYTE_ORDER})
    string(REPLACE LITTLE bpfel order ${order})
    string(REPLACE BIG bpfeb order ${order})
    # The kernel's headers for this machine give the types; -g gives the BTF that CO-RE needs.
    set(includes ${bpf_INCLUDE_DIR} ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})
    list(TRANSFORM includes PREPEND -idirafter)
    set(command ${bpf_CLANG} -target ${order} -O2 -g -Wall -Wextra -Wconversion
                -I${PROJECT_SOURCE_DIR}/src ${includes} -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
                -fdebug-compilation-dir=. -c ${source} -o ${folder}/${name}.o)
    add_custom_command(OUTPUT ${folder}/${name}.o
                       COMMAND ${command} $<$<BOOL:${TACHO_WERROR}>:-Werror>
                       DEPENDS ${file} ${ARGN} COMMAND_EXPAND_LISTS VERBATIM)
    string(MAKE_C_IDENTIFIER ${name} array)
    add_library(${array} OBJECT)
    tacho_embed_bytes(${array} ${array} ${folder}/${name}.o)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${array}>)

    # For clang-tidy, since CMake lists only what its own compiler compiles.
    list(JOIN command "' '" line)
    file(WRITE ${folder}/compile_commands.json
         "[{\"directory\": \"${folder}\", \"file\": \"${source}\", \"command\": \"'${line}'\"}]\n")
endfunction()
