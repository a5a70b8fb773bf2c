# What an operator uses: the clients, the dashboard, monitoring and the package.
file(GLOB sources CONFIGURE_DEPENDS programs/*.java)
compile_java(operator_classes ${CMAKE_CURRENT_BINARY_DIR}/classes SOURCES ${sources}
  OPTIONS -Xlint:all -Werror)

configure_file(discover.cmake.in discover.cmake @ONLY)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/discover.cmake)
