target_sources(tacho_sources PRIVATE
    sources.c
)
