add_library(tacho_sinks STATIC
    print/json.c
    print/perfmon.c
    print/print.c
    print/rows.c
    print/table.c
    sink.c
    url.c
    appinsights/appinsights.c
    appinsights/connection_string.c
    appinsights/item.c
    appinsights/reply.c
    delivery/backlog.c
    delivery/connection.c
    delivery/courier.c
    delivery/endpoint.c
    delivery/link.c
    delivery/pause.c
    delivery/poster.c
    delivery/queue.c
    delivery/recent.c
    delivery/resolver.c
    delivery/spill.c
    delivery/spool.c
    delivery/spool_folder.c
    delivery/spool_format.c
    delivery/spool_key.c
    delivery/secrets.c
    delivery/tcp.c
    delivery/udp.c
    history/converter.c
    history/history_options.c
    history/recorder.c
    http/feed.c
    http/http_options.c
    http/http_sink.c
    http/otlp.c
    http/remote_write.c
    lines/dogstatsd.c
    lines/dotted.c
    lines/graphite.c
    lines/line_sink.c
    lines/name_cache.c
    lines/statsd.c
    lines/statsite.c
    lines/tags.c
    metrics/catalog.c
    metrics/form.c
    metrics/labels.c
    metrics/metric_table.c
    metrics/windows_exporter.c
    metrics/words.c
)
target_link_libraries(tacho_sinks PUBLIC tacho_config tacho_formats tacho_history tacho_query)
set_property(SOURCE delivery/poster.c http/otlp.c
             PROPERTY COMPILE_DEFINITIONS "TACHO_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(tacho_sinks PRIVATE deps::jansson)
