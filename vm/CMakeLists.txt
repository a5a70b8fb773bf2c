pkg_check_modules(VM_DEPS REQUIRED IMPORTED_TARGET zlib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
# ThreadSanitizer must be the one to get the calls that this file takes.
if(ATOLL_SANITIZE AND ATOLL_SANITIZERS STREQUAL thread)
  list(FILTER sources EXCLUDE REGEX jdk/jni/sockets.c)
endif()
add_library(atoll_vm STATIC ${sources})
target_include_directories(atoll_vm PUBLIC ${CMAKE_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(atoll_vm PUBLIC atoll_base PkgConfig::VM_DEPS Threads::Threads m ${CMAKE_DL_LIBS})

find_path(ATOLL_JNI_HEADERS jni.h PATHS /usr/lib/jvm/java-17-openjdk-amd64/include REQUIRED)
target_include_directories(atoll_vm SYSTEM PRIVATE ${ATOLL_JNI_HEADERS} ${ATOLL_JNI_HEADERS}/linux)

# The heap is read through many types, and Java arithmetic wraps and never fuses.
target_compile_options(atoll_vm PRIVATE -fno-strict-aliasing -fwrapv -ffp-contract=off)

# GCC would otherwise merge the interpreter's dispatch jumps, which defeats branch prediction.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  set_source_files_properties(interp/interpreter.c PROPERTIES
    COMPILE_OPTIONS "-fno-gcse;-fno-crossjumping;-fno-tree-vectorize")
endif()

# A cache file is for one build, which this tells from others.
target_link_options(atoll_vm PUBLIC LINKER:--build-id)

# The program that host/cache/rehearsal.c holds. The jar's date is fixed, so that builds are equal.
set(jdk_tools ${ATOLL_JNI_HEADERS}/../bin)
set(rehearsal ${CMAKE_CURRENT_BINARY_DIR}/rehearsal)
add_custom_command(OUTPUT ${rehearsal}/Rehearsal.class ${rehearsal}/Rehearsal.jar
  COMMAND ${jdk_tools}/javac --release 17 -d ${rehearsal} ${CMAKE_CURRENT_SOURCE_DIR}/host/cache/Rehearsal.java
  COMMAND ${jdk_tools}/jar --create --file ${rehearsal}/Rehearsal.jar --date 2020-01-01T00:00:00Z
    --main-class Rehearsal -C ${rehearsal} Rehearsal.class
  DEPENDS host/cache/Rehearsal.java
  COMMENT "Compiling the rehearsal")
set_source_files_properties(host/cache/rehearsal.c PROPERTIES
  COMPILE_DEFINITIONS REHEARSAL_DIR="${rehearsal}"
  OBJECT_DEPENDS "${rehearsal}/Rehearsal.class;${rehearsal}/Rehearsal.jar")

# CRaC's API, which jdk/snapshot/api.c holds. It links no call sites, which a restore would pay for.
set(api ${CMAKE_CURRENT_BINARY_DIR}/crac)
file(GLOB api_sources CONFIGURE_DEPENDS jdk/snapshot/crac/*.java)
add_custom_command(OUTPUT ${api}/jdk/crac/Core.class
  COMMAND ${jdk_tools}/javac --release 17 -Xlint:all -Werror -XDstringConcat=inline -d ${api} ${api_sources}
  DEPENDS ${api_sources}
  COMMENT "Compiling the API for snapshots")
set_source_files_properties(jdk/snapshot/api.c PROPERTIES
  COMPILE_DEFINITIONS API_DIR="${api}" OBJECT_DEPENDS ${api}/jdk/crac/Core.class)
