# Files inside a program: those that the build makes as bytes, and those of the sources as text.

# tacho_embed_bytes(TARGET NAME FILE) gives a target of the current folder the file's bytes, as
# `const unsigned char NAME[]` and `const size_t NAME_size`. They are aligned for libbpf to read
# them in place, and end with no zero.
function(tacho_embed_bytes target name file)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed_bytes.cmake)
    add_custom_command(OUTPUT ${name}.c
                       COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DNAME=${name} -P ${script}
                       DEPENDS ${file} ${script} VERBATIM)
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
endfunction()

# tacho_read_as_c_string(FILE VARIABLE [BLANK_COMMENTS]) sets the variable to a C literal of the
# file's text, with lines that start with # emptied if that is asked for.
function(tacho_read_as_c_string file variable)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} content)
    if(BLANK_COMMENTS IN_LIST ARGN)
        string(REGEX REPLACE "(^|\n)#[^\n]*" "\\1" content "${content}")
    endif()
    string(REGEX REPLACE "([\\\"?])" "\\\\\\1" content "${content}")
    string(REGEX REPLACE "\r?\n" "\\\\n\"\n\"" content "${content}")
    set(${variable} "\"${content}\"" PARENT_SCOPE)
endfunction()
