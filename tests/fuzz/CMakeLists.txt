set(vm ${CMAKE_SOURCE_DIR}/vm)
include_directories(${vm} ${CMAKE_SOURCE_DIR})

# libFuzzer comes with clang, which sanitizer builds use. Other builds only compile the target.
if(NOT ATOLL_SANITIZE)
  add_library(class_fuzzer OBJECT class_fuzzer.c)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS ${vm}/classfile/*.c ${vm}/verify/*.c)
add_executable(class_fuzzer class_fuzzer.c ${sources} ${vm}/interp/null_message.c)
target_compile_definitions(class_fuzzer PRIVATE VERIFY_CHUNK_SIZE=0)
target_compile_options(class_fuzzer PRIVATE -fsanitize=fuzzer)
target_link_options(class_fuzzer PRIVATE -fsanitize=fuzzer)

add_test(NAME fuzz/class COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${CMAKE_BINARY_DIR})
set_tests_properties(fuzz/class PROPERTIES LABELS sanitize FIXTURES_REQUIRED fuzz_seeds TIMEOUT 900)
