# The page in ui/, which esbuild bundles into one HTML file. npm installs into the build folder.

if(TACHO_UI)
    find_program(page_NODE NAMES node nodejs)
    find_program(page_NPM NAMES npm.cmd npm)
    if(NOT page_NODE OR NOT page_NPM)
        message(FATAL_ERROR "The page needs Node.js 18 or later, and npm. "
                            "-DTACHO_UI=OFF builds tacho without it.")
    endif()
endif()

# page_embed(TARGET FILE NAME) compiles the file into the target, as the array NAME.
function(page_embed target file name)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed_bytes.cmake)
    add_custom_command(OUTPUT ${file}.c
                       COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${file}.c -DNAME=${name}
                               -DHEADER=web/page_files.h -P ${script}
                       DEPENDS ${file} ${script} VERBATIM)
    target_sources(${target} PRIVATE ${file}.c)
endfunction()

# tacho_embed_page(TARGET) gives the target what web/page_files.h declares.
function(tacho_embed_page target)
    set(ui ${PROJECT_SOURCE_DIR}/ui)
    set(folder ${PROJECT_BINARY_DIR}/page)
    set(manifests ${ui}/package.json ${ui}/package-lock.json)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ui}/src/*)
    file(MAKE_DIRECTORY ${folder})

    add_custom_command(OUTPUT ${folder}/installed
                       COMMAND ${CMAKE_COMMAND} -E copy ${manifests} ${folder}
                       COMMAND ${page_NPM} ci --omit=dev --include=optional --ignore-scripts
                               --prefer-offline --no-audit --no-fund --loglevel=error
                       COMMAND ${CMAKE_COMMAND} -E touch installed
                       DEPENDS ${manifests}
                       WORKING_DIRECTORY ${folder}
                       COMMENT "Installing with npm: esbuild and uPlot" VERBATIM)
    add_custom_command(OUTPUT ${folder}/page.html ${folder}/policy.txt
                       COMMAND ${page_NODE} ${ui}/build.js ${folder}
                       DEPENDS ${folder}/installed ${ui}/build.js ${sources}
                       COMMENT "Bundling the page" VERBATIM)
    page_embed(${target} ${folder}/page.html page_file_html)
    page_embed(${target} ${folder}/policy.txt page_file_policy)
    set_property(SOURCE page.c APPEND PROPERTY COMPILE_DEFINITIONS TACHO_UI)
endfunction()
