# The libraries that the JNI tests load, from the folder beside their classes.
function(add_jni_library name)
  add_library(jni_${name} SHARED ${name}.c)
  target_include_directories(jni_${name} SYSTEM PRIVATE
    ${ATOLL_TEST_JDK}/include ${ATOLL_TEST_JDK}/include/linux)
  target_link_libraries(jni_${name} PRIVATE Threads::Threads ${ARGN})
  # java loads them too, and has no sanitizer runtime.
  target_compile_options(jni_${name} PRIVATE -fno-sanitize=all)
  target_link_options(jni_${name} PRIVATE -fno-sanitize=all)
  set_target_properties(jni_${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${classes} BUILD_WITH_INSTALL_RPATH ON)
  add_dependencies(java_jni jni_${name})
endfunction()

add_jni_library(probe)
add_jni_library(citizen)
add_jni_library(farewell)
add_jni_library(prefixed)
add_jni_library(newer)
add_jni_library(needed)
add_jni_library(plugin jni_needed)

# Like many real ones, this library does not say where the JDK's are.
add_jni_library(linked jni_needed -L${ATOLL_TEST_JDK}/lib -L${ATOLL_TEST_JDK}/lib/server
  -Wl,--no-as-needed verify java jvm)
target_link_options(jni_linked PRIVATE LINKER:--disable-new-dtags)
set_target_properties(jni_linked PROPERTIES INSTALL_RPATH $ORIGIN)
