# Heap dumps and retained sizes, held to VisualVM's heap library and to the dumps of java.
set(analyser /usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar)
file(GLOB sources CONFIGURE_DEPENDS *.java)
compile_java(heap_classes ${CMAKE_CURRENT_BINARY_DIR}/classes SOURCES ${sources}
  OPTIONS -Xlint:all -Werror -cp ${analyser})

foreach(test own-dumps server)
  add_test_on_releases(heap/${test} LABELS sanitize COMMAND env JAVA=java ANALYSER=${analyser}
    ${CMAKE_CURRENT_SOURCE_DIR}/${test} ${CMAKE_BINARY_DIR})
endforeach()
