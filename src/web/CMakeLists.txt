add_library(tacho_web STATIC
    about.c
    address.c
    answer.c
    archive_file.c
    archive_query.c
    archive_series.c
    archive_tree.c
    board.c
    curve.c
    gzip.c
    page.c
    report.c
    request.c
    response.c
    routes.c
    series_name.c
    server.c
    site.c
    snapshot.c
    transcript.c
    tree.c
    visit.c
)
target_link_libraries(tacho_web PUBLIC tacho_agent deps::http_parser)
if(TACHO_UI)
    tacho_embed_page(tacho_web)
endif()
set_source_files_properties(about.c PROPERTIES COMPILE_DEFINITIONS "TACHO_VERSION=\"${PROJECT_VERSION}\"")
