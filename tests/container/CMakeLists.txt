# deploy/Containerfile and deploy/kubernetes.yaml. These tests use the classes of tests/nomad.
configure_file(discover.cmake.in discover.cmake @ONLY)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/discover.cmake)
