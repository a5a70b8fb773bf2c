# Programs that run one after another in one server, and must not notice. See docs/testing.md.
set(out ${CMAKE_BINARY_DIR}/sharing)
file(GLOB_RECURSE first CONFIGURE_DEPENDS first/*.java)
file(GLOB_RECURSE second CONFIGURE_DEPENDS second/*.java)
file(GLOB checks CONFIGURE_DEPENDS *.java)
compile_java(sharing_first ${out}/first SOURCES ${first}
  OPTIONS -Xlint:all -Werror --add-exports java.base/jdk.internal.misc=ALL-UNNAMED)
compile_java(sharing_second ${out}/second SOURCES ${second} OPTIONS -Xlint:all -Werror)
compile_java(sharing_agent ${out}/agent SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/agent/Patient.java
  OPTIONS -Xlint:all,-classfile -Werror -cp ${JARS}/asm-all.jar)
compile_java(sharing_checks ${out}/checks SOURCES ${checks} DEPENDS driver
  OPTIONS -Xlint:all,-classfile -Werror -cp ${CMAKE_BINARY_DIR}/driver:${JARS}/gson.jar)

configure_file(discover.cmake.in discover.cmake @ONLY)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/discover.cmake)
