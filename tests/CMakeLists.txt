# One test program for each part of the source, and one for the system as a whole.

# Optimising the tests takes longer than running them, unless the simulation is to run for long.
set(HEADWAY_TESTS_LEVEL 0 CACHE STRING "How much the tests are optimised")
add_compile_options(-O${HEADWAY_TESTS_LEVEL})
add_compile_definitions(CATCH_CONFIG_FAST_COMPILE)

add_library(headway_test_support STATIC)
headway_sources(headway_test_support test_support support)
target_link_libraries(headway_test_support PUBLIC headway_program Catch2::Catch2)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "HEADWAY_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";HEADWAY_BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")

include(Catch)

# CTest starts the tests with this cost first, so that none of them runs alone at the end.
set(long 100)

# Makes the program test_NAME. Each of its cases is a test, unless `ONLY` chooses among them.
function(headway_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" ONLY "")
  add_executable(test_${name})
  target_link_libraries(test_${name} PRIVATE headway_test_support Catch2::Catch2WithMain)
  add_dependencies(test_${name} headway)
  catch_discover_tests(test_${name} TEST_SPEC ${arg_ONLY} TEST_PREFIX "${name}:" PROPERTIES TIMEOUT 300)
endfunction()

# Runs the cases of test_NAME that are tagged [every-store] once more, with their stores in PostgreSQL.
# They share one process, since that starts a database server.
function(headway_tests_on_postgres name)
  add_test(NAME "${name} on PostgreSQL" COMMAND test_${name} "[every-store]")
  set_tests_properties("${name} on PostgreSQL" PROPERTIES ENVIRONMENT HEADWAY_TEST_STORE=postgres TIMEOUT 600
                       COST ${long})
endfunction()

# Runs a test script of the current folder on the real program. It is Debian's own Python that has the
# python3-* packages.
find_program(PYTHON python3 HINTS /usr/bin)
function(headway_script_test name script)
  add_test(NAME "${name}" COMMAND "${PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}" -v)
  set(modules "${PROJECT_SOURCE_DIR}/tests/support:${PROJECT_SOURCE_DIR}/tools/benchmark")
  set_tests_properties("${name}" PROPERTIES TIMEOUT 300 COST ${long} SKIP_REGULAR_EXPRESSION "OK \\(skipped="
                       ENVIRONMENT "HEADWAY=$<TARGET_FILE:headway>;PYTHONPATH=${modules}")
endfunction()

add_subdirectory(store)
add_subdirectory(actors)
add_subdirectory(http)
add_subdirectory(program)
add_subdirectory(system)
add_subdirectory(client)
