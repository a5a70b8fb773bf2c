# Gives back the unused memory of a paused isolate, whose program must not notice.
compile_java(trimming_classes ${CMAKE_CURRENT_BINARY_DIR}/classes
  SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/Trimmed.java OPTIONS -Xlint:all -Werror)

add_executable(trimming_tests trimming_test.c)
add_dependencies(trimming_tests trimming_classes)
target_include_directories(trimming_tests PRIVATE ${CMAKE_SOURCE_DIR}/vm)
target_compile_definitions(trimming_tests PRIVATE CLASSES="${CMAKE_CURRENT_BINARY_DIR}/classes")
target_link_libraries(trimming_tests PRIVATE atoll_criterion atoll_vm)
add_test(NAME trimming COMMAND trimming_tests --jobs 1)
set_tests_properties(trimming PROPERTIES LABELS sanitize TIMEOUT 600)
