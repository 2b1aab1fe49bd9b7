# One test program per folder, which its own CMakeLists.txt describes.

# Optimising the tests would take longer than running them.
add_compile_options(-O0)

add_library(headway_test_support STATIC)
headway_sources(headway_test_support support)
target_link_libraries(headway_test_support PUBLIC headway_store Catch2::Catch2 dep::json)
target_compile_definitions(headway_test_support PUBLIC
  HEADWAY_PROGRAM="$<TARGET_FILE:headway>" HEADWAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# The real program as a fixture. It is a target of its own, so that other tests need not build that.
add_library(headway_test_server STATIC support/postgres.cpp support/program.cpp support/server.cpp)
target_link_libraries(headway_test_server PUBLIC headway_test_support headway_tools)
add_dependencies(headway_test_server headway)
get_target_property(helpers headway_test_support SOURCES)
list(FILTER helpers EXCLUDE REGEX "/support/(postgres|program|server)\\.cpp$")
set_target_properties(headway_test_support PROPERTIES SOURCES "${helpers}")

include(Catch)

# Builds the current folder as the program test_NAME, linked to the given targets.
function(headway_tests name)
  add_executable(test_${name})
  headway_sources(test_${name} .)
  target_link_libraries(test_${name} PRIVATE headway_test_support ${ARGN} Catch2::Catch2WithMain)
  catch_discover_tests(test_${name} TEST_PREFIX "${name}:" PROPERTIES TIMEOUT 300)
endfunction()

# Runs test_NAME once more with its stores in PostgreSQL, all in one process, since that starts a
# database server. Further arguments choose among its cases.
function(headway_tests_on_postgres name)
  add_test(NAME "${name} on PostgreSQL" COMMAND test_${name} ${ARGN})
  set_tests_properties("${name} on PostgreSQL" PROPERTIES ENVIRONMENT HEADWAY_TEST_STORE=postgres TIMEOUT 600)
endfunction()

# Runs a test script of the current folder on the real program. It is Debian's own Python that has the
# python3-* packages.
find_program(PYTHON python3 HINTS /usr/bin)
function(headway_script_test name script)
  add_test(NAME "${name}" COMMAND "${PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}" -v)
  set_tests_properties("${name}" PROPERTIES TIMEOUT 300 ENVIRONMENT
                       "HEADWAY=$<TARGET_FILE:headway>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
