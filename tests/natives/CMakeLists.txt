# Checks each JDK's native methods against those that the VM binds.
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
compile_java(natives_classes ${classes} SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/ListNatives.java
  OPTIONS -cp ${JARS}/asm-all.jar)

add_executable(natives_test natives_test.c)
add_dependencies(natives_test natives_classes)
target_include_directories(natives_test PRIVATE ${CMAKE_SOURCE_DIR}/vm)
target_compile_definitions(natives_test PRIVATE UNBOUND_FILE="${CMAKE_CURRENT_SOURCE_DIR}/unbound.txt")
target_link_libraries(natives_test PRIVATE atoll_criterion atoll_vm)
add_test_on_releases(natives TAGS slice
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${classes}:${JARS}/asm-all.jar $<TARGET_FILE:natives_test>)
