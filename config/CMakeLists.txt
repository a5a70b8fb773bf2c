pkg_check_archives(CONFIG_DEPS jansson)

add_library(atoll_config STATIC config.c config_file.c program.c settings.c units.c)
target_include_directories(atoll_config PUBLIC ${CMAKE_SOURCE_DIR})
target_link_libraries(atoll_config PUBLIC PkgConfig::CONFIG_DEPS)
