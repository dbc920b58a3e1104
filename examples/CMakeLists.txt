# The example programs, which go to examples/ beside tacho.

add_executable(tcp-hog tcp-hog/main.c tcp-hog/traffic.c)
target_include_directories(tcp-hog PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tcp-hog PRIVATE tacho_os)

add_executable(echo-server
    echo-server/connection.c
    echo-server/counters.c
    echo-server/io.c
    echo-server/listener.c
    echo-server/logic.c
    echo-server/main.c
    echo-server/options.c
    echo-server/pool.c
    echo-server/server.c
)
target_link_libraries(echo-server PRIVATE tacho::static deps::uv)
target_link_options(echo-server PRIVATE $<$<BOOL:${MINGW}>:-municode>)
