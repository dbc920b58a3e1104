add_library(tacho_history STATIC
    batch.c
    chunk.c
    claim.c
    column.c
    database.c
    draft.c
    format.c
    history.c
    object.c
    pack.c
    rerun.c
    scan.c
    sealer.c
    store.c
    strand.c
    walk.c
    writer.c
)
target_link_libraries(tacho_history PUBLIC tacho_formats)
