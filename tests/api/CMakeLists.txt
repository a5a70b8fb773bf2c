# The server as its users see it. Each SUITE_test.c is the test api/SUITE.
file(GLOB programs CONFIGURE_DEPENDS programs/*.java)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
compile_java(api_classes ${classes} SOURCES ${programs} OPTIONS -Xlint:all -Werror)

foreach(mock faulty_disk faulty_paging)
  add_library(api_${mock} MODULE ${mock}.c)
  target_include_directories(api_${mock} PRIVATE ${CMAKE_SOURCE_DIR})
  target_compile_options(api_${mock} PRIVATE -fno-sanitize=all)
endforeach()

add_library(api_old_landlock MODULE old_landlock.c)
add_executable(api_truncator truncator.c)
foreach(native attacher chatter celled crasher native_server)
  add_library(api_${native} MODULE ${native}.c)
  target_include_directories(api_${native} SYSTEM PRIVATE ${ATOLL_JNI_HEADERS} ${ATOLL_JNI_HEADERS}/linux)
endforeach()
foreach(helper api_old_landlock api_truncator api_attacher api_chatter api_celled api_crasher
    api_native_server)
  target_compile_options(${helper} PRIVATE -fno-sanitize=all)
  target_link_options(${helper} PRIVATE -fno-sanitize=all)
endforeach()

file(GLOB suites CONFIGURE_DEPENDS *_test.c)
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_executable(api_tests ${suites} ${support})
target_link_libraries(api_tests PRIVATE atoll_criterion atoll_admin)
target_compile_definitions(api_tests PRIVATE ATOLL="${ATOLL}" APPS="${APPS}" PROGRAMS="${classes}"
  SOURCE_DIR="${CMAKE_SOURCE_DIR}" BUILD_DIR="${CMAKE_BINARY_DIR}"
  FAULTY_DISK="$<TARGET_FILE:api_faulty_disk>"
  OLD_LANDLOCK="$<TARGET_FILE:api_old_landlock>" TRUNCATOR="$<TARGET_FILE:api_truncator>"
  JARS="${JARS}" JDK="${ATOLL_TEST_JDK}" CRASHER="$<TARGET_FILE:api_crasher>"
  FAULTY_PAGING="$<TARGET_FILE:api_faulty_paging>" ATTACHER="$<TARGET_FILE:api_attacher>"
  CELLED="$<TARGET_FILE:api_celled>" CHATTER="$<TARGET_FILE:api_chatter>"
  NATIVE_SERVER="$<TARGET_FILE:api_native_server>")
add_dependencies(api_tests atoll apps api_classes api_faulty_disk api_old_landlock api_truncator
  api_crasher api_faulty_paging api_attacher api_chatter api_celled api_native_server)

foreach(suite ${suites})
  string(REGEX REPLACE ".*/(.*)_test.c" "\\1" suite ${suite})
  add_test(NAME api/${suite} COMMAND api_tests --jobs 2 --filter "${suite}/*")
  set_tests_properties(api/${suite} PROPERTIES LABELS "api;sanitize" TIMEOUT 1800)
endforeach()
# A sanitizer's own memory would count against the limits.
set_tests_properties(api/memory api/residence api/straits PROPERTIES LABELS api)
# Under the sanitizers, these need --full.
set_tests_properties(api/backup api/folders api/history api/hoarding api/idleness api/images
  api/lines api/log_output api/new_code api/outage api/output api/profiles api/rations
  api/replacement api/signals api/sizing api/starts PROPERTIES LABELS "api;sanitize;lengthy")
# That build would have to install the JDKs again.
set_tests_properties(api/jdks api/resumed api/virtual PROPERTIES LABELS api)

configure_file(discover.cmake.in discover.cmake @ONLY)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/discover.cmake)
