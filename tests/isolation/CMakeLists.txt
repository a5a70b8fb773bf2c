# Programs that misbehave in a server. Their drivers are compiled with the others, in ../driver.
file(GLOB sources CONFIGURE_DEPENDS tenants/*.java)
set(tenants ${CMAKE_BINARY_DIR}/tenants)
compile_java(tenant_classes ${tenants} SOURCES ${sources} OPTIONS -Xlint:all -XDignore.symbol.file)
add_custom_command(OUTPUT ${tenants}.jar
  COMMAND ${ATOLL_TEST_JDK}/bin/jar --create --file ${tenants}.jar -C ${tenants} .
  DEPENDS tenant_classes ${tenants}.stamp
  VERBATIM)
add_custom_target(tenants ALL DEPENDS ${tenants}.jar)

add_library(stubborn MODULE native/stubborn.c)
target_include_directories(stubborn SYSTEM PRIVATE ${ATOLL_JNI_HEADERS} ${ATOLL_JNI_HEADERS}/linux)
target_compile_options(stubborn PRIVATE -fno-sanitize=all)
target_link_options(stubborn PRIVATE -fno-sanitize=all)
set_target_properties(stubborn PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

add_library(isolation_host OBJECT native/host.c)
target_compile_definitions(isolation_host PRIVATE TENANTS_JAR="${tenants}.jar")
target_link_libraries(isolation_host PUBLIC atoll_vm)
add_dependencies(isolation_host tenants)

add_executable(parallel native/parallel.c)
target_link_libraries(parallel PRIVATE isolation_host)
add_library(fixed_shelves OBJECT EXCLUDE_FROM_ALL native/fixed_shelves.c)
if(ATOLL_SANITIZE AND ATOLL_SANITIZERS STREQUAL thread)
  target_link_libraries(parallel PRIVATE fixed_shelves)
  target_link_options(parallel PRIVATE LINKER:--wrap=mprotect,--wrap=mremap,--wrap=pwrite)
endif()
add_test(NAME isolation/parallel COMMAND parallel)
set_tests_properties(isolation/parallel PROPERTIES LABELS "isolation;sanitize;threads" TIMEOUT 900)

# It replaces malloc, as the sanitizers do.
if(NOT ATOLL_SANITIZE)
  add_executable(exhaustion native/exhaustion.c)
  target_link_libraries(exhaustion PRIVATE isolation_host)
  target_link_options(exhaustion PRIVATE
    LINKER:--wrap=mmap,--wrap=mremap,--wrap=munmap,--wrap=mprotect,--wrap=pthread_create)
  foreach(kind once onwards)
    add_test(NAME isolation/exhaustion:${kind} COMMAND exhaustion ${kind})
    set_tests_properties(isolation/exhaustion:${kind} PROPERTIES LABELS isolation TIMEOUT 900)
  endforeach()
endif()

configure_file(discover.cmake.in discover.cmake @ONLY)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/discover.cmake)
