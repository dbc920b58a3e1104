add_library(tacho_web STATIC
    address.c
    board.c
    gzip.c
    request.c
    response.c
    routes.c
    server.c
    site.c
    snapshot.c
)
target_link_libraries(tacho_web PUBLIC tacho_agent deps::http_parser)
