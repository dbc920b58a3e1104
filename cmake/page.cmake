# The page in ui/, which esbuild bundles into one HTML file. npm installs into the build folder.

if(TACHO_UI)
    find_program(page_NODE NAMES node nodejs)
    find_program(page_NPM NAMES npm.cmd npm)
    if(NOT page_NODE OR NOT page_NPM)
        message(FATAL_ERROR "The page needs Node.js 18 or later, and npm. "
                            "-DTACHO_UI=OFF builds tacho without it.")
    endif()
endif()

# tacho_embed_page(TARGET) embeds the page and its policy, for web/page.c.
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
    tacho_embed_bytes(${target} page_file_html ${folder}/page.html)
    tacho_embed_bytes(${target} page_file_policy ${folder}/policy.txt)
    set_property(SOURCE page.c APPEND PROPERTY COMPILE_DEFINITIONS TACHO_UI)
endfunction()
