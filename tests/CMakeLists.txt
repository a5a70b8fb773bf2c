option(BUILD_TESTING "Build the tests, which need Criterion and ASM" ON)

# Debian's OpenJDK 17 compiles the Java programs, and its `java` is the oracle for their output.
set(ATOLL_TEST_JDK /usr/lib/jvm/java-17-openjdk-amd64 CACHE PATH "The JDK that tests compare with")
set(JAVA ${ATOLL_TEST_JDK}/bin/java)
set(JAVAC ${ATOLL_TEST_JDK}/bin/javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -encoding UTF-8 -g)
set(ATOLL ${CMAKE_BINARY_DIR}/atoll)
set(JARS /usr/share/java)
set(APPS ${CMAKE_BINARY_DIR}/apps)

# compile_java(TARGET OUTPUT_DIR SOURCES file... [OPTIONS option...] [DEPENDS target...])
# The folder is emptied first, so that it never holds the class of a deleted source.
function(compile_java target output)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;OPTIONS;DEPENDS")
  set(stamps "")
  foreach(dependency ${arg_DEPENDS})
    get_target_property(stamp ${dependency} STAMP)
    list(APPEND stamps ${stamp})
  endforeach()
  add_custom_command(OUTPUT ${output}.stamp
    COMMAND rm -rf ${output}
    COMMAND ${JAVAC} -d ${output} ${arg_OPTIONS} ${arg_SOURCES}
    COMMAND touch ${output}.stamp
    DEPENDS ${arg_SOURCES} ${arg_DEPENDS} ${stamps}
    COMMENT "Compiling ${target}"
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS ${output}.stamp)
  set_target_properties(${target} PROPERTIES STAMP ${output}.stamp)
endfunction()

# add_test_on_releases(NAME [TAGS tag...] [LABELS label...] COMMAND word...): adds it for each
# release that is chosen when CTest runs; see add_release_test in modes.cmake.
function(add_test_on_releases name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "TAGS;LABELS;COMMAND")
  string(MAKE_C_IDENTIFIER ${name} script)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${script}.cmake)
  list(JOIN arg_COMMAND "\" \"" words)
  file(GENERATE OUTPUT ${script} CONTENT "include(\"${CMAKE_SOURCE_DIR}/tests/modes.cmake\")
set(build \"${CMAKE_BINARY_DIR}\")
choose_releases(releases \"${arg_TAGS}\")
add_on_releases(${name} \"${arg_LABELS}\" \"${words}\")
")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
endfunction()

add_subdirectory(apps)
if(NOT BUILD_TESTING)
  return()
endif()

# `atoll run` keeps its cache files in the build, and not in the developer's home.
file(CONFIGURE OUTPUT environment.cmake CONTENT "set(ENV{XDG_CACHE_HOME} \"${CMAKE_BINARY_DIR}/cache\")\n")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/environment.cmake)

pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

# Link a Criterion binary with this, and it fails when it runs no test.
add_library(atoll_criterion OBJECT require_tests.c)
target_include_directories(atoll_criterion PUBLIC ${CMAKE_SOURCE_DIR})
target_link_libraries(atoll_criterion PUBLIC PkgConfig::CRITERION)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
if(unit_sources)
  add_executable(unit_tests ${unit_sources})
  target_include_directories(unit_tests PRIVATE ${CMAKE_SOURCE_DIR}/vm)
  target_link_libraries(unit_tests PRIVATE atoll_criterion)
  foreach(library atoll_server atoll_admin atoll_config atoll_vm)
    if(TARGET ${library})
      target_link_libraries(unit_tests PRIVATE ${library})
    endif()
  endforeach()
  add_test(NAME unit COMMAND unit_tests --jobs 2)
  set_tests_properties(unit PROPERTIES LABELS sanitize TIMEOUT 600)
endif()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM suites ${CMAKE_CURRENT_SOURCE_DIR}/apps/CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
