# What docs/compatibility.md lists as unsupported must end in an error that says so.
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
compile_java(unsupported_classes ${classes} SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/Uses.java
  OPTIONS -Xlint:all -Werror)

add_test_on_releases(unsupported COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${ATOLL} ${classes}
  $<TARGET_FILE:jni_linked>)
