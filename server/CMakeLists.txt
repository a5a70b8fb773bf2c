file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c ${CMAKE_CURRENT_SOURCE_DIR}/launcher.c)
add_library(atoll_server STATIC ${sources})
target_link_libraries(atoll_server PUBLIC atoll_admin)

add_executable(atoll main.c)
target_link_libraries(atoll PRIVATE atoll_server)
if(ATOLL_SANITIZE)
  target_compile_definitions(atoll PRIVATE ATOLL_SANITIZE)
else()
  # The shared library brings libstdc++, and loading the two takes longer than a small program runs.
  find_library(ATOLL_JEMALLOC libjemalloc_pic.a REQUIRED)
  target_link_libraries(atoll PRIVATE ${ATOLL_JEMALLOC} m)
  # Only a crash report uses libgcc, which every start would otherwise have to load.
  target_link_options(atoll PRIVATE -static-libgcc)
endif()

# The folder that works as JAVA_HOME: bin/java, bin/atoll, and links to all else in the JDK.
set(home ${CMAKE_BINARY_DIR}/jdk)
get_filename_component(jdk ${ATOLL_JNI_HEADERS} DIRECTORY)
file(GLOB entries RELATIVE ${jdk} ${jdk}/* ${jdk}/bin/*)
list(REMOVE_ITEM entries bin bin/java docs)
file(MAKE_DIRECTORY ${home}/bin)
foreach(entry ${entries})
  file(CREATE_LINK ${jdk}/${entry} ${home}/${entry} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../atoll ${home}/bin/atoll SYMBOLIC)

add_executable(atoll_java launcher.c)
set_target_properties(atoll_java PROPERTIES OUTPUT_NAME java RUNTIME_OUTPUT_DIRECTORY ${home}/bin)
# Named as files, since as targets they would bring the VM, which has its own read and close.
foreach(part server admin cell config base)
  target_link_libraries(atoll_java PRIVATE $<TARGET_FILE:atoll_${part}>)
  add_dependencies(atoll_java atoll_${part})
endforeach()
target_include_directories(atoll_java PRIVATE ${CMAKE_SOURCE_DIR})
pkg_check_archives(LAUNCHER_DEPS libevent_extra libevent_core jansson zlib)
target_link_libraries(atoll_java PRIVATE PkgConfig::LAUNCHER_DEPS)
add_dependencies(atoll atoll_java)
