target_sources(tacho_sources PRIVATE
    live_etw.c
    providers.c
    records.c
    session.c
)
target_link_libraries(tacho_sources PRIVATE deps::tdh)
