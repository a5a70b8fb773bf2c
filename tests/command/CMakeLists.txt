# `atoll java` and the folder that works as JAVA_HOME.
file(GLOB sources CONFIGURE_DEPENDS programs/*.java)
compile_java(command_classes ${CMAKE_CURRENT_BINARY_DIR}/classes SOURCES ${sources}
  OPTIONS -XDignore.symbol.file -Xlint:all -Werror)

add_library(litter MODULE litter.c)
target_include_directories(litter SYSTEM PRIVATE ${ATOLL_JNI_HEADERS} ${ATOLL_JNI_HEADERS}/linux)
set_target_properties(litter PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

configure_file(discover.cmake.in discover.cmake @ONLY)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/discover.cmake)
