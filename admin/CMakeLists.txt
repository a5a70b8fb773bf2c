pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_archives(ADMIN_DEPS libevent_extra libevent_core sqlite3>=3.38 jansson)

add_subdirectory(dashboard)

file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
list(FILTER sources EXCLUDE REGEX "/dashboard/[^/]*$")
add_library(atoll_admin STATIC ${sources})
target_link_libraries(atoll_admin PUBLIC atoll_base atoll_cell atoll_config atoll_dashboard atoll_vm
  PkgConfig::ADMIN_DEPS PkgConfig::ZLIB m)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
file(GLOB schemas CONFIGURE_DEPENDS store/*.sql)
set_source_files_properties(routes/server.c store/schema.c PROPERTIES
  COMPILE_DEFINITIONS ADMIN_DIR="${here}"
  OBJECT_DEPENDS "${here}/openapi.json;${schemas}")
