# Heap dumps and retained sizes, held to VisualVM's heap library and to the dumps of java.
set(analyser /usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar)
file(GLOB sources CONFIGURE_DEPENDS *.java)
compile_java(heap_classes ${CMAKE_CURRENT_BINARY_DIR}/classes SOURCES ${sources}
  OPTIONS -Xlint:all -Werror -cp ${analyser})

foreach(test own-dumps server)
  add_test(NAME heap/${test} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${test} ${CMAKE_BINARY_DIR})
  set_tests_properties(heap/${test} PROPERTIES LABELS sanitize TIMEOUT 1800
    ENVIRONMENT "JAVA=${JAVA};ANALYSER=${analyser}")
endforeach()
