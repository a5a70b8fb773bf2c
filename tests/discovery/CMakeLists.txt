# Discovery against a real Traefik and Prometheus, and the walk-through. All of these are slow.
compile_java(discovery_classes ${CMAKE_CURRENT_BINARY_DIR}/classes
  SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/Service.java OPTIONS -Xlint:all -Werror)

add_executable(sample_labels sample_labels.c)
target_link_libraries(sample_labels PRIVATE atoll_admin)

configure_file(discover.cmake.in discover.cmake @ONLY)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/discover.cmake)
