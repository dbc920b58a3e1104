# The MSI's custom actions.
add_library(msi_actions MODULE msi_actions.c)
target_include_directories(msi_actions PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(msi_actions PRIVATE tacho_os msi)
set_target_properties(msi_actions PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
