# The verifier against java's, on many classes at once. See docs/verification.md.
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
set(subroutines ${CMAKE_CURRENT_BINARY_DIR}/subroutines)
set(asm ${JARS}/asm-all.jar)

file(GLOB sources CONFIGURE_DEPENDS *.java)
compile_java(verify_classes ${classes} SOURCES ${sources} OPTIONS -Xlint:all,-path -Werror -cp ${asm})

# javac can no longer emit jsr.
set(sample ${CMAKE_CURRENT_SOURCE_DIR}/sample/Finally.java)
add_custom_command(OUTPUT ${subroutines}/Finally.class
  COMMAND ${JAVA} -cp ${JARS}/eclipse-jdt-core.jar org.eclipse.jdt.internal.compiler.batch.Main
    -source 1.3 -target 1.1 -g -nowarn -d ${subroutines} ${sample}
  DEPENDS ${sample}
  VERBATIM)
add_custom_target(verify_samples ALL DEPENDS ${subroutines}/Finally.class)

set(driver ${JAVA} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp ${classes}:${asm}
  -Datoll=${ATOLL} -Djars=${JARS} -Dsubroutines=${subroutines}
  -Djobs=${CMAKE_SOURCE_DIR}/tests/programs/jobs)
add_test(NAME verify/acceptance COMMAND ${driver} Acceptance)
add_test(NAME verify/mutations COMMAND ${driver} Mutations)
add_test(NAME verify/hostile COMMAND ${ATOLL} run -cp ${classes}:${asm} Hostile)
set_tests_properties(verify/acceptance verify/mutations verify/hostile PROPERTIES TIMEOUT 1200)

add_test(NAME verify/seeds COMMAND ${driver} Seeds ${CMAKE_BINARY_DIR}/fuzz-seeds)
set_tests_properties(verify/seeds PROPERTIES FIXTURES_SETUP fuzz_seeds)
