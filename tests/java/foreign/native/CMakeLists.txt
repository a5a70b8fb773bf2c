# The library that the tests of the foreign API call.
add_library(foreign_probe SHARED probe.c)
target_link_libraries(foreign_probe PRIVATE Threads::Threads m)
# java loads it too, and has no sanitizer runtime.
target_compile_options(foreign_probe PRIVATE -fno-sanitize=all)
target_link_options(foreign_probe PRIVATE -fno-sanitize=all)
set_target_properties(foreign_probe PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${classes})
add_dependencies(java_support foreign_probe)
