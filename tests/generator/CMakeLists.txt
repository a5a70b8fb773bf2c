# Random programs, compared with java. See docs/testing.md.
file(GLOB sources CONFIGURE_DEPENDS *.java)
compile_java(generator ${CMAKE_BINARY_DIR}/generator SOURCES ${sources} DEPENDS driver
  OPTIONS -Xlint:all,-classfile,-try -Werror -cp ${CMAKE_BINARY_DIR}/driver:${JARS}/gson.jar)

configure_file(discover.cmake.in discover.cmake @ONLY)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/discover.cmake)
