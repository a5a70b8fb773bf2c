# Remote JMX, compared with java.
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
set(classpath ${CMAKE_BINARY_DIR}/driver:${JARS}/gson.jar)
file(GLOB sources CONFIGURE_DEPENDS *.java)
compile_java(jmx_classes ${classes} SOURCES ${sources} DEPENDS driver
  OPTIONS -Xlint:all,-classfile -Werror -cp ${classpath})

set(command ${CMAKE_SOURCE_DIR}/tests/offline java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
  -Datoll.source=${CMAKE_SOURCE_DIR} -Datoll.build=${CMAKE_BINARY_DIR} -cp ${classes}:${classpath})
add_test_on_releases(jmx/comparison COMMAND ${command} Comparison)
add_test_on_releases(jmx/hosting LABELS sanitize COMMAND ${command} Hosting)
