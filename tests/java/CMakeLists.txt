# Every folder here but support/ is a group of comparison tests. See docs/testing.md.
set(classes ${CMAKE_BINARY_DIR}/java)
set(asm ${JARS}/asm-all.jar)

set(lint @${CMAKE_CURRENT_SOURCE_DIR}/lint)

file(GLOB sources CONFIGURE_DEPENDS support/*.java)
compile_java(java_support ${classes}/support SOURCES ${sources} OPTIONS ${lint} -cp ${asm})

file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.java)

# Those that are not for Java 17 are compiled when they are run.
set(later "")
foreach(program ${programs})
  file(STRINGS ${program} releases REGEX "^// releases: ")
  if(releases AND NOT releases MATCHES 17)
    list(REMOVE_ITEM programs ${program})
    list(APPEND later ${CMAKE_CURRENT_SOURCE_DIR}/${program})
  endif()
endforeach()
list(TRANSFORM programs REPLACE "/.*" "" OUTPUT_VARIABLE groups)
list(REMOVE_DUPLICATES groups)
list(REMOVE_ITEM groups support)

foreach(group ${groups})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${group}/*.java)
  list(REMOVE_ITEM sources ${later} "")
  file(GLOB_RECURSE module_sources CONFIGURE_DEPENDS ${group}/module-path/*.java)
  if(module_sources)
    list(REMOVE_ITEM sources ${module_sources})
    compile_java(java_${group}_modules ${classes}/${group}-modules SOURCES ${module_sources}
      OPTIONS ${lint} --module-source-path ${CMAKE_CURRENT_SOURCE_DIR}/${group}/module-path)
  endif()

  # What a test has exported to it at run time, it needs at compile time too.
  set(exports "")
  foreach(source ${sources})
    file(STRINGS ${source} options REGEX "^// options: .*--add-exports")
    string(REGEX MATCHALL "--add-exports[ =](java|jdk)[^ ;]+" found "${options}")
    list(TRANSFORM found REPLACE " " "=")
    list(APPEND exports ${found})
  endforeach()
  list(REMOVE_DUPLICATES exports)

  compile_java(java_${group} ${classes}/${group} SOURCES ${sources} DEPENDS java_support
    OPTIONS ${lint} ${exports} -cp ${classes}/support:${asm})
endforeach()

add_subdirectory(jni/native)
add_subdirectory(foreign/native)

# CTest reads the headers itself, so that editing one needs no new configuration.
configure_file(discover.cmake.in discover.cmake @ONLY)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/discover.cmake)
