# Included by the scripts with which CTest discovers tests. See docs/testing.md.
set(modes_file "${CMAKE_CURRENT_LIST_DIR}/modes")

# choose_job_modes(RESULT MODE...): the modes for a real program that asks for these.
function(choose_job_modes result)
  set(modes default ${ARGN})
  if(DEFINED ENV{ATOLL_TEST_MODES})
    string(REPLACE "," ";" modes "$ENV{ATOLL_TEST_MODES}")
  elseif("$ENV{ATOLL_TEST_FULL}")
    list(APPEND modes int comp deopt hibernate snapshot)
  endif()
  list(REMOVE_DUPLICATES modes)
  set(${result} ${modes} PARENT_SCOPE)
endfunction()

# choose_hosted_modes(RESULT MODE...): the same for any other test in a server. There may be none.
function(choose_hosted_modes result)
  choose_job_modes(modes ${ARGN})
  list(FILTER modes EXCLUDE REGEX snapshot)
  set(${result} "${modes}" PARENT_SCOPE)
endfunction()

# choose_modes(RESULT MODE...): the same under atoll run, which never hibernates.
function(choose_modes result)
  choose_hosted_modes(modes ${ARGN})
  list(FILTER modes EXCLUDE REGEX hibernate)
  set(${result} "${modes}" PARENT_SCOPE)
endfunction()

# choose_hibernating_modes(RESULT MODE...): those that choose_modes leaves out.
function(choose_hibernating_modes result)
  choose_hosted_modes(modes ${ARGN})
  list(FILTER modes INCLUDE REGEX hibernate)
  set(${result} "${modes}" PARENT_SCOPE)
endfunction()

# mode_options(RESULT MODE): MODE may be several, joined by "+".
function(mode_options result mode)
  set(options "")
  string(REPLACE "+" ";" parts "${mode}")
  foreach(part ${parts})
    file(STRINGS "${modes_file}" line REGEX "^${part}( |$)")
    if(NOT line)
      message(FATAL_ERROR "${modes_file} has no mode '${part}'")
    endif()
    string(REGEX MATCHALL " -[^ ]+" more "${line}")
    list(APPEND options ${more})
  endforeach()
  list(TRANSFORM options STRIP)
  set(${result} ${options} PARENT_SCOPE)
endfunction()

# choose_releases(RESULT TAGS [RELEASE...]): the releases on which to run a test that applies to
# these, or to all if none is given. One that applies to 17 needs the tag "slice" to run on the
# others by default.
function(choose_releases result tags)
  set(releases ${ARGN})
  if(NOT releases)
    set(releases 17 21 25)
  endif()
  if(DEFINED ENV{ATOLL_TEST_RELEASES})
    string(REPLACE "," "|" chosen "$ENV{ATOLL_TEST_RELEASES}")
    list(FILTER releases INCLUDE REGEX "^(${chosen})$")
  elseif(releases MATCHES 17 AND NOT tags MATCHES "slice" AND NOT "$ENV{ATOLL_TEST_FULL}")
    set(releases 17)
  endif()
  set(${result} "${releases}" PARENT_SCOPE)
endfunction()

# add_release_test(NAME RELEASE LABELS COMMAND...): the name gains "@21" or "@25". The command
# finds that release's JDK in JAVA_HOME and on its PATH. The caller sets the variable `build`.
function(add_release_test name release labels)
  if(NOT release EQUAL 17)
    string(APPEND name "@${release}")
  endif()
  get_filename_component(tests "${modes_file}" DIRECTORY)
  add_test("${name}" "${tests}/on-release" ${release} ${ARGN})
  set_tests_properties("${name}" PROPERTIES ENVIRONMENT "ATOLL_BUILD=${build}" LABELS "${labels}"
    TIMEOUT 3600 SKIP_RETURN_CODE 77)
endfunction()

# add_on_releases(NAME LABELS COMMAND...): that for each of the caller's `releases`. Only the first
# runs under the sanitizers.
function(add_on_releases name labels)
  foreach(release ${releases})
    add_release_test("${name}" ${release} "${labels}" ${ARGN})
    list(REMOVE_ITEM labels sanitize)
  endforeach()
endfunction()
