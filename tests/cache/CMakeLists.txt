# The files that spare a process the boot.
add_executable(cache_host host.c)
target_link_libraries(cache_host PRIVATE atoll_vm)
compile_java(cache_classes ${CMAKE_CURRENT_BINARY_DIR}/classes SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/Probe.java
  OPTIONS -Xlint:all -Werror)

foreach(test folders refusals)
  add_test(NAME cache/${test} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${test} ${CMAKE_BINARY_DIR})
  set_tests_properties(cache/${test} PROPERTIES LABELS cache TIMEOUT 600)
endforeach()
add_test_on_releases(cache/sameness TAGS slice LABELS cache sanitize
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/sameness ${CMAKE_BINARY_DIR})
