# Bundles the dashboard and embeds it. esbuild only strips the types; scripts/lint checks them.
find_program(ESBUILD esbuild REQUIRED)
find_file(DYGRAPHS dygraph.min.js PATHS /usr/share/javascript/dygraphs REQUIRED)

set(bundle ${CMAKE_CURRENT_BINARY_DIR}/main.js ${CMAKE_CURRENT_BINARY_DIR}/style.css)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.ts src/*.css)
add_custom_command(OUTPUT ${bundle}
  COMMAND ${ESBUILD} src/main.ts src/style.css --bundle --minify --target=es2022 --log-level=warning
    --alias:dygraphs=${DYGRAPHS} --outdir=${CMAKE_CURRENT_BINARY_DIR}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${sources} ${DYGRAPHS}
  COMMENT "Bundling the dashboard"
  VERBATIM)

add_library(atoll_dashboard STATIC files.c ${bundle})
target_include_directories(atoll_dashboard PUBLIC ${CMAKE_SOURCE_DIR})
target_compile_definitions(atoll_dashboard PRIVATE
  SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/src" BUNDLE_DIR="${CMAKE_CURRENT_BINARY_DIR}")
set_source_files_properties(files.c PROPERTIES OBJECT_DEPENDS
  "${bundle};${CMAKE_CURRENT_SOURCE_DIR}/src/index.html;${CMAKE_CURRENT_SOURCE_DIR}/src/icon.svg")
