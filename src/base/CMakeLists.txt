add_library(tacho_base STATIC
    array.c
    base64.c
    buffer.c
    calendar.c
    charset.c
    damage.c
    decimal.c
    encoding.c
    error.c
    fault.c
    guid.c
    hash.c
    json.c
    keyed_list.c
    log.c
    map.c
    nearest.c
    number.c
    quantity.c
    text.c
    utf8.c
)
target_include_directories(tacho_base PUBLIC ..)
if(NOT WIN32)
    target_link_libraries(tacho_base PUBLIC m)
endif()
