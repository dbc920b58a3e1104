add_library(tacho_config STATIC
    collect.c
    config_file.c
    counters_file.c
    locate.c
    flags.c
    options.c
    perftap.c
    perftap_forks.c
    perftap_installer.c
    sets.c
    settings.c
    template.c
    text_file.c
    variables.c
    xml_file.c
    yaml_file.c
    yaml_slips.c
    yaml_writer.c
)
target_include_directories(tacho_config PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tacho_config PUBLIC tacho_model tacho_os PRIVATE deps::expat deps::yaml)

# Every sets/NAME.counters becomes a row of the table in sets.c.
file(GLOB set_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sets/*.counters)
set(rows "")
foreach(set_file IN LISTS set_files)
    get_filename_component(name ${set_file} NAME_WE)
    tacho_read_as_c_string(${set_file} content BLANK_COMMENTS)
    string(APPEND rows "{\"${name}\", \"sets/${name}.counters\",\n${content}},\n")
endforeach()
file(CONFIGURE OUTPUT sets.inc CONTENT "@rows@" @ONLY)
