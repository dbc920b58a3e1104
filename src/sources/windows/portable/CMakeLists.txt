# The Windows source's decisions, which call no Win32. Linux builds them to test them.
target_sources(tacho_sources PRIVATE
    checkup.c
    command_line.c
    fallback.c
    names.c
    registry_provider.c
    routes.c
)
