pkg_check_modules(VM_DEPS REQUIRED IMPORTED_TARGET libffi zlib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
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
