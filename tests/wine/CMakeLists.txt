# What the tests under Wine run beside tacho.exe. It all lands in the build's folder tests/wine.

add_library(stage STATIC programs/stage.c)

add_library(replay_provider MODULE programs/replay_provider.c)
add_library(pdh_stand_in MODULE programs/pdh_stand_in.c programs/pdh_stand_in.def)
add_library(loadperf_stand_in MODULE programs/loadperf_stand_in.c)
set_target_properties(replay_provider pdh_stand_in loadperf_stand_in PROPERTIES PREFIX "")
target_link_libraries(replay_provider PRIVATE stage)
target_link_libraries(pdh_stand_in PRIVATE stage)
target_link_libraries(loadperf_stand_in PRIVATE stage)

add_executable(call_provider programs/call_provider.c)
add_executable(known_load programs/known_load.c)
add_executable(change_parameters programs/change_parameters.c)
add_executable(install_product programs/install_product.c)
target_link_libraries(install_product PRIVATE msi)
add_executable(show_resources programs/show_resources.c)
target_link_libraries(show_resources PRIVATE version)

# tacho, from the very same objects, with a few of Windows' answers replaced by the linker.
add_executable(tacho_staged ${PROJECT_SOURCE_DIR}/src/cli/main.c programs/staged_windows.c)
target_include_directories(tacho_staged PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(tacho_staged PRIVATE $<TARGET_PROPERTY:tacho,COMPILE_DEFINITIONS>)
target_link_libraries(tacho_staged PRIVATE tacho_cli stage)
foreach(function RegQueryValueExW RegCloseKey LoadLibraryExW GetUserDefaultUILanguage
                 CheckTokenMembership)
    target_link_options(tacho_staged PRIVATE -Wl,--wrap=__imp_${function})
endforeach()
