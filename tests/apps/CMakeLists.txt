# The sample programs, as classes in build/apps and as build/apps.jar, whose main class is Hello.
file(GLOB sources CONFIGURE_DEPENDS *.java)
compile_java(app_classes ${APPS} SOURCES ${sources} OPTIONS -Xlint:all -Werror)

add_custom_command(OUTPUT ${APPS}.jar
  COMMAND ${ATOLL_TEST_JDK}/bin/jar --create --file ${APPS}.jar --main-class Hello -C ${APPS} .
  DEPENDS app_classes ${APPS}.stamp
  VERBATIM)
add_custom_target(apps ALL DEPENDS ${APPS}.jar)
