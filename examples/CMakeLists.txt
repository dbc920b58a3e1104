# The example programs, which go to examples/ beside tacho.

add_executable(tcp-hog tcp-hog/main.c tcp-hog/traffic.c)
target_include_directories(tcp-hog PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tcp-hog PRIVATE tacho_os)
