# One test program per folder, which its own CMakeLists.txt describes.

add_library(headway_test_support STATIC)
headway_sources(headway_test_support support)
target_link_libraries(headway_test_support PUBLIC headway_store Catch2::Catch2 dep::json)
target_compile_definitions(headway_test_support PUBLIC
  HEADWAY_PROGRAM="$<TARGET_FILE:headway>" HEADWAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

include(Catch)

# Builds the current folder as the program test_NAME, linked to the given targets.
function(headway_tests name)
  add_executable(test_${name})
  headway_sources(test_${name} .)
  target_link_libraries(test_${name} PRIVATE headway_test_support ${ARGN} Catch2::Catch2WithMain)
  catch_discover_tests(test_${name} TEST_PREFIX "${name}: " PROPERTIES TIMEOUT 300)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
