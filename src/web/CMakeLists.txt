add_library(tacho_web STATIC
    address.c
    board.c
    gzip.c
    page.c
    request.c
    response.c
    routes.c
    server.c
    site.c
    snapshot.c
)
target_link_libraries(tacho_web PUBLIC tacho_agent deps::http_parser)
if(TACHO_UI)
    tacho_embed_page(tacho_web)
endif()
