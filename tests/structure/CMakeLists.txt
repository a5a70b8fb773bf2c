add_test(NAME structure COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${CMAKE_SOURCE_DIR})
set_tests_properties(structure PROPERTIES TIMEOUT 120)
