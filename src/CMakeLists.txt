# One library a folder, lowest first. docs/architecture.md gives the order and its rule.

include_directories(${CMAKE_CURRENT_SOURCE_DIR})

add_subdirectory(base)
add_subdirectory(os)
add_subdirectory(model)
add_subdirectory(config)
add_subdirectory(formats)
add_subdirectory(query)
add_subdirectory(history)
add_subdirectory(sources)
add_subdirectory(sinks)
add_subdirectory(agent)
add_subdirectory(web)
add_subdirectory(cli)
