target_sources(tacho_sources PRIVATE
    allocations.c
    application.c
    catalog.c
    collector.c
    metrics.c
    objects.c
    report_texts.c
    reports.c
    trace_file.c
)
