add_library(tacho_model STATIC
    blender.c
    cook.c
    counter_type.c
    dimensions.c
    event.c
    frame.c
    match.c
    path.c
    reading.c
    row.c
    schema.c
    selection.c
    table.c
    total.c
    tracker.c
)
target_link_libraries(tacho_model PUBLIC tacho_base)
