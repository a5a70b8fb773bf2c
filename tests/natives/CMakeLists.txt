# Checks the installed JDK's native methods against those that the VM binds.
set(list ${CMAKE_CURRENT_BINARY_DIR}/natives.txt)
add_custom_command(OUTPUT ${list}
  COMMAND ${JAVA} -XX:TieredStopAtLevel=1 -cp ${JARS}/asm-all.jar
    ${CMAKE_CURRENT_SOURCE_DIR}/ListNatives.java ${list}
  DEPENDS ListNatives.java ${ATOLL_TEST_JDK}/lib/modules
  VERBATIM)

add_executable(natives_test natives_test.c ${list})
target_include_directories(natives_test PRIVATE ${CMAKE_SOURCE_DIR}/vm)
target_compile_definitions(natives_test PRIVATE
  NATIVES_FILE="${list}" UNBOUND_FILE="${CMAKE_CURRENT_SOURCE_DIR}/unbound.txt")
target_link_libraries(natives_test PRIVATE atoll_criterion atoll_vm)
add_test(NAME natives COMMAND natives_test)
