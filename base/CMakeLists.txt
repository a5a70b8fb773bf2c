file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(atoll_base STATIC ${sources})
target_include_directories(atoll_base PUBLIC ${CMAKE_SOURCE_DIR})
