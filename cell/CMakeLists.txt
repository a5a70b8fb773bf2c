file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(atoll_cell STATIC ${sources})
target_link_libraries(atoll_cell PUBLIC atoll_base atoll_vm)
