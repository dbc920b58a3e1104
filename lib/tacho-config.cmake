# find_package(tacho) gives tacho::static, tacho::shared, and tacho::tacho, which is the first.

include("${CMAKE_CURRENT_LIST_DIR}/tacho-targets.cmake")
if(NOT TARGET tacho::tacho)
    add_library(tacho::tacho INTERFACE IMPORTED)
    set_target_properties(tacho::tacho PROPERTIES INTERFACE_LINK_LIBRARIES tacho::static)
endif()
