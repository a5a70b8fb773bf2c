pkg_check_modules(ADMIN_DEPS REQUIRED IMPORTED_TARGET libevent_core libevent_extra sqlite3 jansson)

add_subdirectory(dashboard)

file(GLOB sources CONFIGURE_DEPENDS *.c http/*.c routes/*.c store/*.c supervisor/*.c support/*.c)
add_library(atoll_admin STATIC ${sources})
target_link_libraries(atoll_admin PUBLIC atoll_config atoll_dashboard atoll_vm PkgConfig::ADMIN_DEPS)

set(openapi ${CMAKE_CURRENT_SOURCE_DIR}/openapi.json)
set_source_files_properties(routes/server.c PROPERTIES
  COMPILE_DEFINITIONS OPENAPI_PATH="${openapi}" OBJECT_DEPENDS ${openapi})
