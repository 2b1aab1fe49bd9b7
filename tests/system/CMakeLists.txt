headway_tests(system)
headway_sources(test_system test_system cluster durability hostile)

# Preloaded into the program, and so loaded before any sanitizer's runtime is ready.
add_library(disk_shim MODULE disk/shim.cpp)
set_target_properties(disk_shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" UNITY_BUILD OFF)
target_compile_options(disk_shim PRIVATE -fno-sanitize=all)
target_link_options(disk_shim PRIVATE -fno-sanitize=all)
add_dependencies(test_system disk_shim)

headway_script_test("system: no folders include each other" layout_test.py)
headway_script_test("system: the example workers claim, send heartbeats and report" examples/workers_test.py)
if(NOT HEADWAY_SANITIZED)
  headway_script_test("system: each recipe does what it says" examples/recipes_test.py)
  headway_script_test("system: the true head of a live Gitea runs last, and once" gitea_test.py)
  headway_script_test("system: the manual's commands and configurations work" examples/manual_test.py)
endif()
# Only an optimised build is ever packaged.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  headway_script_test("system: the package works outside the checkout" package/package_test.py)
endif()
