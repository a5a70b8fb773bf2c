# What `cmake --install` copies, and the Debian package that CPack makes of it.
include(GNUInstallDirs)
set(config ${PROJECT_SOURCE_DIR}/config)

install(TARGETS atoll)

# The folder that works as JAVA_HOME. Its bin/atoll leads elsewhere than in the build folder.
set(home lib/atoll/jdk)
file(CREATE_LINK ../../../../${CMAKE_INSTALL_BINDIR}/atoll ${CMAKE_CURRENT_BINARY_DIR}/atoll SYMBOLIC)
install(DIRECTORY ${PROJECT_BINARY_DIR}/jdk/ DESTINATION ${home} REGEX "/jdk/bin/(java|atoll)$" EXCLUDE)
install(TARGETS atoll_java DESTINATION ${home}/bin)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/atoll DESTINATION ${home}/bin)

install(FILES ${config}/atoll.conf ${config}/prometheus.yml ${config}/alerts.yml
  ${config}/grafana.json DESTINATION ${CMAKE_INSTALL_DATADIR}/atoll)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/deploy DESTINATION ${CMAKE_INSTALL_DATADIR}/atoll)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC PATTERN atoll.1 EXCLUDE)
# The notices that must go with the libraries that are linked in.
foreach(library libevent-dev libjansson-dev libjemalloc-dev libsqlite3-dev zlib1g-dev)
  install(FILES /usr/share/doc/${library}/copyright RENAME copyright.${library} TYPE DOC OPTIONAL)
endforeach()
install(FILES atoll.bash RENAME atoll
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

set(man_page ${CMAKE_CURRENT_BINARY_DIR}/atoll.1.gz)
install(CODE "execute_process(COMMAND gzip -9n INPUT_FILE \"${PROJECT_SOURCE_DIR}/docs/atoll.1\"
  OUTPUT_FILE \"${man_page}\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# The service writes outside the prefix, so it is installed only on request.
set(service COMPONENT service EXCLUDE_FROM_ALL)
install(FILES ${config}/atoll.conf DESTINATION /etc/atoll ${service})
install(FILES ${config}/atoll.service DESTINATION lib/systemd/system ${service})
install(FILES atoll.sysusers RENAME atoll.conf DESTINATION lib/sysusers.d ${service})

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS
  ${PROJECT_BINARY_DIR} atoll ALL /
  ${PROJECT_BINARY_DIR} atoll service /)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The Atoll project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Java virtual machine that runs many programs in one process")
set(CPACK_PACKAGE_DESCRIPTION
  "Each unmodified program for Java 17, 21 or 25 runs as an isolate, with its own
heap, statics and limits, and shares classes and compiled code. The server
has an HTTP API, a dashboard and Prometheus metrics, and times every class.
It needs Linux 5.9 or later, and Landlock (5.13) to confine a program.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION java)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Any of these will do. Where none is installed, apt takes the first that it can get.
set(jdks openjdk-17-jre-headless openjdk-21-jre-headless openjdk-25-jre-headless
  temurin-17-jre temurin-21-jre temurin-25-jre temurin-17-jdk temurin-21-jdk temurin-25-jdk)
list(JOIN jdks " | " jdks)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "${jdks}, systemd-standalone-sysusers | systemd-sysusers")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS prometheus)
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA CONFIGURE_DEPENDS debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
