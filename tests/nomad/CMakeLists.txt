# The job files of deploy/nomad on a real cluster, and a benchmark of what their tasks cost.
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
file(GLOB sources CONFIGURE_DEPENDS *.java)
compile_java(nomad_classes ${classes} SOURCES ${sources} DEPENDS driver
  OPTIONS -Xlint:all,-classfile -Werror -cp ${CMAKE_BINARY_DIR}/driver:${JARS}/gson.jar)

configure_file(discover.cmake.in discover.cmake @ONLY)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/discover.cmake)
