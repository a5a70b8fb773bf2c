# Atoll on machines unlike this one: with limits, filters, an older kernel or another JDK.
file(GLOB sources CONFIGURE_DEPENDS programs/*.java)
compile_java(host_classes ${CMAKE_CURRENT_BINARY_DIR}/classes SOURCES ${sources}
  OPTIONS -Xlint:all -Werror)

add_executable(restricted restricted.c)
target_link_libraries(restricted PRIVATE ${CMAKE_DL_LIBS})
add_library(old_kernel MODULE old_kernel.c)

foreach(test cgroup commit huge-pages jdk prerequisites ulimits)
  add_test(NAME host/${test} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${test} ${CMAKE_BINARY_DIR})
  set_tests_properties(host/${test} PROPERTIES LABELS host TIMEOUT 900 SKIP_RETURN_CODE 77)
endforeach()
