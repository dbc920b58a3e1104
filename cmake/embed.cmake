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
