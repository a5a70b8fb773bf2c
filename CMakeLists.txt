cmake_minimum_required(VERSION 3.25)
project(atoll VERSION 0.2.0 LANGUAGES C)

option(ATOLL_SANITIZE "Build with sanitizers, and without jemalloc" OFF)
set(ATOLL_SANITIZERS address,undefined CACHE STRING "Which ones, as for -fsanitize")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
# Assertions guard the VM's own invariants and stay on in every build.
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")
set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE ATOLL_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Werror)
if(ATOLL_SANITIZE)
  add_compile_options(-fsanitize=${ATOLL_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${ATOLL_SANITIZERS})
  add_compile_definitions(ATOLL_SANITIZE)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
enable_testing()

# As pkg_check_modules, but PkgConfig::PREFIX links the static archives. A shared library in the
# process would take the place of the version that a program's native library bundles or needs.
function(pkg_check_archives prefix)
  pkg_check_modules(${prefix} REQUIRED IMPORTED_TARGET ${ARGN})
  list(TRANSFORM ${prefix}_LINK_LIBRARIES REPLACE "[.]so$" ".a" OUTPUT_VARIABLE archives)
  set_target_properties(PkgConfig::${prefix} PROPERTIES INTERFACE_LINK_LIBRARIES "${archives}")
endfunction()

foreach(part base vm cell config admin server packaging tests)
  if(EXISTS ${CMAKE_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
