add_library(tacho_agent STATIC
    agent.c
    health.c
    inquiry.c
    lapses.c
    logbook.c
    misses.c
    outputs.c
    pacer.c
    plan.c
    playback.c
    player.c
    problems.c
    reader.c
    sampler.c
    schedule.c
    scribe.c
    survey.c
)
target_link_libraries(tacho_agent PUBLIC tacho_sources tacho_sinks)
