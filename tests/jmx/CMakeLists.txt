# Remote JMX, compared with java.
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
set(classpath ${CMAKE_BINARY_DIR}/driver:${JARS}/gson.jar)
file(GLOB sources CONFIGURE_DEPENDS *.java)
compile_java(jmx_classes ${classes} SOURCES ${sources} DEPENDS driver
  OPTIONS -Xlint:all,-classfile -Werror -cp ${classpath})

foreach(test Comparison Hosting)
  string(TOLOWER jmx/${test} name)
  add_test(NAME ${name} COMMAND ${CMAKE_SOURCE_DIR}/tests/offline
    ${JAVA} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Datoll.source=${CMAKE_SOURCE_DIR}
    -Datoll.build=${CMAKE_BINARY_DIR} -cp ${classes}:${classpath} ${test})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
endforeach()
set_tests_properties(jmx/hosting PROPERTIES LABELS sanitize)
