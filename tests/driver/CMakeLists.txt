# One set of classes drives real programs, for their tests and for the benchmarks.
file(GLOB sources CONFIGURE_DEPENDS *.java ../programs/*.java ../programs/guards/*.java ../bench/*.java
  ../isolation/*.java ../deploying/*.java)
compile_java(driver ${CMAKE_BINARY_DIR}/driver SOURCES ${sources}
  OPTIONS -Xlint:all,-classfile -Werror -cp ${JARS}/gson.jar)
