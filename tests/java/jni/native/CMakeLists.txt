# The library that the JNI tests load, from the folder beside their classes.
add_library(jni_probe MODULE probe.c)
target_include_directories(jni_probe SYSTEM PRIVATE
  ${ATOLL_TEST_JDK}/include ${ATOLL_TEST_JDK}/include/linux)
target_link_libraries(jni_probe PRIVATE Threads::Threads)
# java loads it too, and has no sanitizer runtime.
target_compile_options(jni_probe PRIVATE -fno-sanitize=all)
target_link_options(jni_probe PRIVATE -fno-sanitize=all)
set_target_properties(jni_probe PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${classes})
add_dependencies(java_jni jni_probe)
